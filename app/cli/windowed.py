"""`jigsight-window`: the same command, for a shortcut. It opens no console, and shows a failure in a box."""

import io
import sys
import traceback
from contextlib import redirect_stderr
from typing import TextIO

from app import cli
from app.cli.alert import show_alert
from app.cli.streams import complain, prepare_streams


class _Transcript(io.StringIO):
    """Keeps what it passes on to a stream."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text)
        return super().write(text)

    def flush(self) -> None:
        self._stream.flush()

    def fileno(self) -> int:
        return self._stream.fileno()


def main() -> int:
    prepare_streams()
    with redirect_stderr(_Transcript(sys.stderr)) as transcript:
        status = _run()
    _, is_found, message = transcript.getvalue().rpartition("jigsight: ")
    if is_found and status in (cli.FAILED, cli.BAD_INPUT):
        show_alert(message.strip())
    return status


def _run() -> int:
    try:
        return cli.main()
    except Exception as error:  # from a damaged library, before the log could be loaded
        traceback.print_exc()
        complain(f"Jigsight could not start ({type(error).__name__}: {error}). Install it again.")
        return cli.FAILED


if __name__ == "__main__":
    raise SystemExit(main())
