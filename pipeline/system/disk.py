"""Reading and writing files so that every failure is explained and no file is left half written."""

import errno
import os
import platform
import secrets
import shutil
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import InputError, SaveError

WINDOWS = os.name == "nt"
IN_USE = "is open in another program, such as a PDF viewer. Close it there, or choose another name."
RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
ABANDONED_SECONDS = 24 * 3600
LOCK_SECONDS = 20  # a lock is held for a moment, so one that lasts this long was left behind


def open_input(path: Path) -> BinaryIO:
    """Open a file that the person chose."""
    try:
        found = path.stat()
        if stat.S_ISDIR(found.st_mode):
            raise InputError(f"{path} is a folder. Choose the files inside it.")
        if not stat.S_ISREG(found.st_mode):
            raise InputError(f"{path} is not an ordinary file. Save its contents as a file, and choose that.")
        if not found.st_size:
            raise InputError(f"{path} is empty. Copy it again from where it came.")
        return path.open("rb")
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"{path} does not exist. Check its name and its folder.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({_cause(error)}). Copy it to a folder of your own.") from error


def list_folder(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder} cannot be read ({_cause(error)}). Copy it to a folder of your own.") from error


def identity(path: Path) -> object:
    """Equal for two names of one file, whatever links and letter case lead to it."""
    with suppress(OSError):
        if (found := path.stat()).st_ino:  # some network and cloud drives give every file 0
            return found.st_dev, found.st_ino
    return os.path.normcase(os.path.realpath(path))


def has_contents(path: Path) -> bool:
    """Whether writing to it would destroy anything."""
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113 - Path's own raises where it may not look


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace an input or another output."""
    read = {identity(path) for path in inputs}
    written = set()
    for path in outputs:
        file = identity(path)
        if file in read:
            raise InputError(f"{path} is also an input, and would be overwritten. Choose another name for the output.")
        if file in written:
            raise InputError(f"{path} would be written twice. Give each output a name of its own.")
        written.add(file)
        _check_writable(path)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} cannot be made ({_cause(error)}). Choose another folder.") from error


@contextmanager
def replacing(path: Path, land: Callable[[Path, Path], None] | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk. `land` then stands in for `move`."""
    try:
        with path.open("wb") if _is_stream(path) else _beside(Path(os.path.realpath(path)), land or move) as file:
            yield file
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space, or save to another disk." if full else "Save it to another folder."
        raise SaveError(f"{path} could not be written ({_cause(error)}). {remedy}") from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps out other processes that ask the same. A lock file works on any drive, and leaves nothing behind."""
    from filelock import SoftFileLock, Timeout  # the window's start must not wait for it

    lock = SoftFileLock(path.with_name(f".jigsight-{_tag(path.name.casefold())}.lock"), timeout=LOCK_SECONDS)
    try:
        held = lock.acquire()
    except Timeout:  # the library itself clears only those of this computer's dead processes
        Path(lock.lock_file).unlink(missing_ok=True)
        held = lock.acquire()
    with held:
        yield


@contextmanager
def _beside(target: Path, land: Callable[[Path, Path], None]) -> Iterator[BinaryIO]:
    _clear_leftovers(target)
    partial = _partial(target)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, partial)
        land(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _partial(target: Path) -> Path:
    """Named for the file, the computer and the process, so that others can tell whether it is still being written."""
    return target.with_name(
        f".jigsight-{_tag(target.name)}-{_tag(platform.node())}-{os.getpid()}-{secrets.token_hex(4)}.partial"
    )


def _clear_leftovers(target: Path) -> None:
    """Those of saves that were killed. Another process may be saving the same file now."""
    for leftover in target.parent.glob(f".jigsight-{_tag(target.name)}-*.partial"):
        from psutil import pid_exists  # seldom needed

        with suppress(OSError, ValueError, OverflowError):
            computer, _, rest = leftover.name.split("-", 2)[2].partition("-")
            has_ended = computer == _tag(platform.node()) and not pid_exists(int(rest.partition("-")[0]))
            if has_ended or time.time() - leftover.stat().st_mtime > ABANDONED_SECONDS:
                leftover.unlink()


def _tag(name: str) -> str:
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def move(partial: Path, target: Path) -> None:
    """Windows cannot replace an open file. A virus scanner or another save soon lets go of it; a viewer does not."""
    for pause in (*RETRY_SECONDS, None):
        try:
            partial.replace(target)
            return
        except PermissionError as error:
            if not (WINDOWS and os.access(target, os.W_OK)):
                raise
            if pause is None:
                raise SaveError(f"{target} {IN_USE}") from error
            time.sleep(pause)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def _check_writable(path: Path) -> None:
    try:
        if _is_stream(path):
            return
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written, because its folder does not exist. Make the folder first.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Choose another name.")
        if WINDOWS and os.access(path, os.W_OK):
            _check_not_in_use(path)
        _check_folder(path)
        _check_name(path)
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Allow writing to it, or use another file.")
    except OSError as error:
        raise InputError(f"{path} cannot be written ({_cause(error)}). Choose another name or folder.") from error


def _check_folder(path: Path) -> None:
    # Not tempfile, which on Windows takes a refusal for a name that is in use, and tries two billion others.
    trial = _partial(Path(os.path.realpath(path)))
    try:
        trial.open("xb").close()
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise InputError(
            f"{path} cannot be written ({_cause(error)}), because the folder {trial.parent} is read-only. "
            "Use a folder of your own, and copy the file there if it is a project."
        ) from error
    trial.unlink()


def _check_name(path: Path) -> None:
    """Windows takes a name that is too long, or that holds a ? or a *, for a missing file until one is made."""
    if sys.platform == "win32" and not os.path.lexists(path):
        with suppress(FileExistsError):  # another program has just saved it
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))


def _check_not_in_use(path: Path) -> None:
    try:
        path.open("r+b").close()
    except PermissionError as error:
        raise InputError(f"{path} {IN_USE}") from error


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
