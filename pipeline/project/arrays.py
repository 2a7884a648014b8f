"""Arrays as .npy members. Only plain numbers are taken, so reading one can never run code."""

import math
from collections.abc import Callable
from typing import IO, Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from models.arrays import Array

Kind = Literal["|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8", "<f2", "<f4", "<f8"]
NPY_VERSION = (1, 0)


class StoredArray(Struct, frozen=True):
    """Repeats the member's own header, so that every size is known before anything is unpacked."""

    member: str  # of the zip
    dtype: Kind
    shape: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=4)]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


Store = Callable[[str, Array], StoredArray]  # adds an array to the file, under a name
Load = Callable[[StoredArray], Array]


def write_npy(file: IO[bytes], array: Array) -> None:
    np.lib.format.write_array(file, np.ascontiguousarray(array), NPY_VERSION, allow_pickle=False)


def read_npy(file: IO[bytes], stored: StoredArray) -> Array:
    """numpy allocates whatever a header asks for, so the header is checked first."""
    expected = stored.shape, False, np.dtype(stored.dtype)
    if np.lib.format.read_magic(file) != NPY_VERSION or np.lib.format.read_array_header_1_0(file) != expected:
        raise ValueError(f"{stored.member} is not the stated array")
    file.seek(0)
    array = np.lib.format.read_array(file, allow_pickle=False)
    if file.read(1):
        raise ValueError(f"{stored.member} is larger than its stated size")
    return array
