"""The `jigsight` command."""

import io
import sys
from collections.abc import Sequence

from app.system import install_advice, missing_packages

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Every failure ends as a sentence, never as a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack the letters of a file's name
    try:
        from app.cli.dispatch import dispatch  # loads OpenCV, which takes a moment and needs system libraries

        return dispatch(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt:
        status, message = INTERRUPTED, "Stopped."
    except ImportError as error:
        broken = f"A library did not load ({error}). Install Jigsight again, in an environment of its own."
        status, message = FAILED, install_advice(packages) if (packages := missing_packages()) else broken
    print(f"jigsight: {message}", file=sys.stderr)
    return status
