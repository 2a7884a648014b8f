"""The `jigsight` command."""

import sys
from collections.abc import Sequence

from app.cli.streams import flush_streams, prepare_streams, tell
from app.memory import memory_advice, memory_warning
from app.system import NO_VC_RUNTIME, install_advice, lacks_vc_runtime, missing_packages

# Exit statuses
FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Every failure ends as a sentence, never as a traceback."""
    prepare_streams()
    if warning := memory_warning():
        tell(f"jigsight: {warning}")
    try:
        from app.cli.dispatch import dispatch  # here, so that a library which does not load ends as a sentence too

        return dispatch(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt:
        status = INTERRUPTED
        message = "Stopped."
    except (ImportError, MemoryError, OSError) as error:
        status = FAILED
        message = memory_advice(error) or _install_advice(error)
    finally:
        flush_streams()
    tell(f"jigsight: {message}")
    return status


def _install_advice(error: Exception) -> str:
    if lacks_vc_runtime():
        return NO_VC_RUNTIME
    broken = f"A library did not load ({error}). Install Jigsight again, in an environment of its own."
    return install_advice(packages) if (packages := missing_packages()) else broken
