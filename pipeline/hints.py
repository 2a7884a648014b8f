"""What the person has told us about the puzzle."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import index
from typing import Any, Literal

from pipeline.board import Grid

Corners = tuple[tuple[float, float], ...]  # top-left, top-right, bottom-right, bottom-left
Cut = Literal["grid", "free"]  # in rows and columns, or any other way


@dataclass(frozen=True)
class Hints:
    """Whatever is None is worked out."""

    corners: Corners | None = None
    grid: Grid | None = None
    piece_count: int | None = None  # as printed on the box, so only roughly true
    tile: int | None = None  # set for a digital sheet: pixels along a tile
    gap: int = 0  # on a sheet, pixels lost between neighbours
    turned: bool = False  # on a sheet, tiles may be turned by quarters
    cut: Cut | None = None

    def __post_init__(self) -> None:
        """Lists, plain tuples and numpy's numbers will do. The rest is left for `check_hints` to refuse."""
        for name, convert in _CONVERSIONS.items():
            if (value := getattr(self, name)) is not None:
                with suppress(TypeError, ValueError):
                    object.__setattr__(self, name, convert(value))

    @property
    def cell_count(self) -> int | None:
        return self.grid.cell_count if self.grid else self.piece_count


_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "corners": lambda corners: tuple((float(x), float(y)) for x, y in corners),
    "grid": lambda grid: Grid(*map(index, grid)),
    **dict.fromkeys(("piece_count", "tile", "gap"), index),
}
