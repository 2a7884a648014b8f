"""From the words typed to the command that they name, and from its failure to an exit status."""

import atexit
import gc
import logging
import signal
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app import lazy
from app.cli import BAD_INPUT, FAILED
from app.cli.arguments import parse
from app.cli.launch import open_window
from app.cli.streams import Complaints, OutputClosed, complain
from app.download import NO_TRAINING, download_folder
from app.log import explain
from models.device_choice import use_device
from models.errors import WeightsError
from pipeline.errors import InputError
from pipeline.system.heap import keep_freed_memory

NEW_OBJECTS = 20_000  # between two searches for cycles


def dispatch(words: Sequence[str]) -> int:
    warnings.filterwarnings("ignore", module=r"PIL\.")  # the loader has its own words for a bad image
    on_terminate = signal.getsignal(signal.SIGTERM)
    logging.getLogger("jigsight").addHandler(complaints := Complaints())
    try:
        if download_folder() and list(words[:1]) == ["train"]:  # before it is asked for its options
            raise InputError(NO_TRAINING)
        command, options = parse(words)
        keep_freed_memory()
        if command is None:
            return open_window(options)
        use_device(getattr(options, "device", None) or "auto")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind as for Ctrl-C, leaving no partial file
        with _little_collecting():
            return lazy.COMMANDS[command](options)
    except ImportError:
        raise  # `main` knows the remedy
    except (OutputClosed, BrokenPipeError):
        return FAILED
    except Exception as error:
        complain(explain(error))
        return BAD_INPUT if isinstance(error, InputError | WeightsError) else FAILED
    finally:
        logging.getLogger("jigsight").removeHandler(complaints)
        signal.signal(signal.SIGTERM, on_terminate)


@contextmanager
def _little_collecting() -> Iterator[None]:
    """Torch makes a great many objects that last. Searching them for cycles, and again at exit, takes two seconds."""
    thresholds = gc.get_threshold()
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
