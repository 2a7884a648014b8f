"""The log file, and the sentence that a person reads when something fails."""

import platform
import time
import traceback
from pathlib import Path

from platformdirs import user_log_path

from app import lazy
from app.memory import memory_advice
from models.errors import WeightsError
from pipeline.errors import InputError, SaveError

EXPECTED = (InputError, SaveError, WeightsError)  # their messages are written for the user
LOG_BYTES = 1_000_000


def log_path() -> Path:
    return user_log_path("jigsight", appauthor=False) / "jigsight.log"


def explain(error: BaseException) -> str:
    """What to tell the person. An unexpected error also goes to the log file, with its traceback."""
    if isinstance(error, EXPECTED):
        return str(error)
    if advice := memory_advice(error):
        return advice
    detail = str(error).strip().partition("\n")[0][:200]
    cause = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
    logged = _log(error)
    remedy = (
        f"Please report it, with the log file {logged}."
        if logged
        else f"Please report it. {log_path().parent} cannot be written."
    )
    return f"Jigsight met an unexpected error ({cause}). {remedy}"


def _log(error: BaseException) -> Path | None:
    system = f"Python {platform.python_version()}, {platform.platform()}"
    about = f"{time.ctime()}: Jigsight {lazy.version_number()}, {system}"
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="replace") as file:
            print(about, "".join(traceback.format_exception(error)), sep="\n", file=file)
    except OSError:
        return None
    return path
