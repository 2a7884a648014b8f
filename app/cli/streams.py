"""Standard output and error, which may be absent, full, or a pipe whose reader has gone."""

import errno
import io
import logging
import os
import sys
from typing import TextIO

READER_GONE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


class OutputClosed(Exception):
    """Standard output takes no more, as after `| head`."""


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack the letters of a file's name


def say(text: str) -> None:
    """Write a result to standard output."""
    if error := _write(sys.stdout, f"{text}\n"):
        if error.errno not in READER_GONE:
            tell(f"jigsight: Standard output could not be written ({str(error.strerror).lower()}). Send it elsewhere.")
        raise OutputClosed from error


def tell(text: str) -> None:
    """Write to standard error. The work goes on even if nobody is listening."""
    _write(sys.stderr, f"{text}\n")


def complain(message: str) -> None:
    tell(f"jigsight: {printable(message)}")


class Complaints(logging.Handler):
    """For what the pipeline logs and then gets over, such as a GPU that is full."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def printable(text: str) -> str:
    """Without the control characters by which a file's name could steer the terminal."""
    return "".join("?" if (c < " " or "\x7f" <= c < "\xa0") and c != "\n" else c for c in text)


def flush_streams() -> None:
    """Now, while a failure can still be kept quiet: as Python exits, it would print one."""
    for stream in (sys.stdout, sys.stderr):
        _write(stream, "")


def _write(stream: TextIO, text: str) -> OSError | None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # what is left in its buffer goes there
        return error
    return None
