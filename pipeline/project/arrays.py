"""Arrays as compressed bytes. Only numbers can be stored, so reading one can never run code."""

import math
import zlib
from typing import Annotated, Literal, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Meta, Struct

from models.arrays import Array
from pipeline.evidence import Evidence
from pipeline.piece import Piece
from pipeline.puzzle import Photo

Kind = Literal["|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8", "<f2", "<f4", "<f8"]


class StoredArray(Struct, frozen=True):
    member: str  # of the zip
    dtype: Kind
    shape: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=4)]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


class Packed(NamedTuple):
    dtype: Kind
    shape: tuple[int, ...]
    data: bytes


# Pieces and evidence never change, so each is remembered as last saved or read, and an autosave only copies bytes.
PACKED_CROPS: WeakKeyDictionary[Piece, tuple[Photo, Packed]] = WeakKeyDictionary()
PACKED_EVIDENCE: WeakKeyDictionary[Evidence, dict[str, Packed]] = WeakKeyDictionary()


def pack(array: Array) -> Packed:
    """The first bytes of all numbers come first, then the second, and so on: floats compress far better that way."""
    planes = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    data = b"".join([*(packer.compress(plane.tobytes()) for plane in planes), packer.flush()])
    return Packed(cast(Kind, array.dtype.str), array.shape, data)


def unpack(packed: Packed) -> Array:
    """Unpacks no more than the stated size, whatever the data would grow to."""
    array = np.empty(packed.shape, packed.dtype)
    raw = zlib.decompressobj().decompress(packed.data, array.nbytes + 1)
    if len(raw) != array.nbytes:
        raise ValueError("an array is not of the stated size")
    places = array.reshape(-1, 1).view(np.uint8).T
    for place, plane in zip(places, np.frombuffer(raw, np.uint8).reshape(places.shape), strict=True):
        place[:] = plane
    return array
