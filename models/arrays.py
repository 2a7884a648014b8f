"""Names for the kinds of array that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = NDArray[Any]  # (height, width, channels) uint8, RGB unless said otherwise
Points = NDArray[Any]  # (count, 2) floats: x, y
