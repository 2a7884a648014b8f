"""From the words typed to the command that they name, and from its failure to an exit status."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence

from app.cli import BAD_INPUT, FAILED
from app.cli.arguments import parse
from app.cli.commands import COMMANDS
from app.cli.console import complain
from app.cli.launch import open_window
from app.log import explain
from models.errors import WeightsError
from pipeline.errors import InputError


def dispatch(words: Sequence[str]) -> int:
    warnings.filterwarnings("ignore", module=r"PIL\.")  # the loader has its own words for a bad image
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        command, options = parse(words)
        if command is None:
            return open_window(options)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind as for Ctrl-C, leaving no partial file
        return COMMANDS[command](options)
    except ImportError:
        raise  # `main` knows the remedy
    except BrokenPipeError:  # whoever read the summary has gone, as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        complain(explain(error))
        return BAD_INPUT if isinstance(error, InputError | WeightsError) else FAILED
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
