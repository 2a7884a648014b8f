"""Crops are kept unscaled, and those of many large photos would fill any memory. Past a budget they go to the disk."""

import mmap
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO

import numpy as np
from platformdirs import user_cache_path

from models.arrays import Array
from pipeline.errors import SaveError

IN_MEMORY_BYTES = 1_000_000_000
FILE_BYTES = 256_000_000  # each file stays open, and a process may have only a few hundred


class Spill:
    """Its files have no names, and each is gone with the last of its arrays, however the program ends."""

    def __init__(self, held: int = 0) -> None:
        """`held` counts the bytes of the arrays that were kept before."""
        self._held = held
        self._lock = Lock()
        self._open: tuple[IO[bytes], mmap.mmap] | None = None

    def __enter__(self) -> "Spill":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def kept(self, array: Array) -> Array:
        """The array itself while there is room, and then a read-only copy that the system reads back as needed."""
        with self._lock:
            self._held += array.nbytes
            if self._held <= IN_MEMORY_BYTES:
                return array
            folder = user_cache_path("jigsight", appauthor=False)
            try:
                return self._written(array, folder)
            except OSError as error:
                raise SaveError(
                    f"The pieces of these photos are too large for memory, and {folder} cannot hold them "
                    f"({error.strerror}). Free some space there, or use fewer or smaller photos."
                ) from error

    def _written(self, array: Array, folder: Path) -> Array:
        if not self._open or self._open[0].tell() + array.nbytes > len(self._open[1]):
            self._close()
            folder.mkdir(parents=True, exist_ok=True)
            new = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - closed by `_close`
            new.truncate(size := max(FILE_BYTES, array.nbytes))
            self._open = new, mmap.mmap(new.fileno(), size, access=mmap.ACCESS_READ)
        file, mapped = self._open
        start = file.tell()
        file.write(np.ascontiguousarray(array).data)  # not through the map, where a full disk would be a crash
        file.flush()
        return np.frombuffer(mapped, array.dtype, array.size, start).reshape(array.shape)

    def _close(self) -> None:
        if self._open:
            file = self._open[0]
            self._open = None
            with suppress(OSError):  # a write that failed has been reported, and would fail again here
                file.close()
