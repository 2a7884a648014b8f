"""The `jigsight` command."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from app.cli.arguments import parse
from app.cli.console import complain
from app.log import explain
from app.system import install_advice, missing_packages
from models.errors import WeightsError
from pipeline.errors import Cancelled, InputError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Every failure ends as a sentence, never as a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack the letters of a file's name
    try:
        return _run(sys.argv[1:] if words is None else words)
    except (KeyboardInterrupt, Cancelled):
        complain("Stopped.")
        return INTERRUPTED
    except BrokenPipeError:  # whoever read the summary has gone, as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        packages = missing_packages() if isinstance(error, ImportError) else []
        complain(install_advice(packages) if packages else explain(error))
        return BAD_INPUT if isinstance(error, InputError | WeightsError) else FAILED


def _run(words: Sequence[str]) -> int:
    command, options = parse(words)
    # Imported only now, so that the window and the commands do not wait for each other's libraries.
    if command is None:
        from app.cli.launch import open_window

        return open_window(options)
    from app.cli.commands import COMMANDS

    # Being terminated unwinds as Ctrl-C does, and so leaves no partial file.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return COMMANDS[command](options)
    finally:
        signal.signal(signal.SIGTERM, before)
