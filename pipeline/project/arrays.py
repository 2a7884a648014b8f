"""Arrays as compressed bytes. Only numbers can be stored, so reading one can never run code."""

import math
import zlib
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from models.arrays import Array

Kind = Literal["|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8", "<f2", "<f4", "<f8"]


class StoredArray(Struct, frozen=True):
    member: str  # of the zip
    dtype: Kind
    shape: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=4)]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


def pack(array: Array, member: str) -> tuple[StoredArray, bytes]:
    """The first bytes of all numbers come first, then the second, and so on: floats compress far better that way."""
    planes = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    data = b"".join([*(packer.compress(np.ascontiguousarray(plane)) for plane in planes), packer.flush()])
    return StoredArray(member, array.dtype.str, array.shape), data  # type: ignore[arg-type]


def unpack(stored: StoredArray, data: bytes) -> Array:
    """Unpacks no more than the stated size, whatever the data would grow to."""
    raw = zlib.decompressobj().decompress(data, stored.nbytes + 1)
    if len(raw) != stored.nbytes:
        raise ValueError(f"{stored.member} is not of the stated size")
    array = np.empty(stored.shape, stored.dtype)
    places = array.reshape(-1, 1).view(np.uint8).T
    for place, plane in zip(places, np.frombuffer(raw, np.uint8).reshape(places.shape), strict=True):
        place[:] = plane
    return array
