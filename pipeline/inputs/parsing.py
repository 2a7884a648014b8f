"""Grids, counts and corners as people type them."""

import math
import re
import unicodedata

from pipeline.board import Grid
from pipeline.core.limits import MAX_PIECES
from pipeline.errors import InputError
from pipeline.hints import Corners

GRID = re.compile(r"(\d{1,9})\s*(?:[x×*\N{CYRILLIC SMALL LETTER HA}]|by)\s*(\d{1,9})")
THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’_ ]\d{3}){1,2}")
PIECES = r"pieces?|pcs?\.?"


def parse_grid(text: str) -> Grid:
    """Rows and columns from `6x9`, `6 X 9`, `6×9` and the like."""
    found = GRID.fullmatch(_plain(text))
    if not found or 0 in (grid := Grid(int(found[1]), int(found[2]))):
        raise InputError(f'"{text}" is not a grid. Give rows and then columns, such as 6x9.')
    _check_count(grid.cell_count, text)
    return grid


def parse_count(text: str) -> int:
    """A number of pieces from `1000`, `1,000`, `1.000`, `1 000 pieces` and the like."""
    if (count := whole_number(text, PIECES)) is None or count < 1:
        raise InputError(f'"{text}" is not a number of pieces. Give the number on the box, such as 500 or 1,000.')
    _check_count(count, text)
    return count


def whole_number(text: str, unit: str) -> int | None:
    """From `1024`, `1,024`, `1 024` or `1024.0`. The pattern `unit` may follow it."""
    if THOUSANDS.fullmatch(bare := _without(unit, text)):
        return int(re.sub(r"\D", "", bare))
    number = decimal_number(bare, unit)
    is_slip = re.search(r"[.,]\d\d+$", bare)  # `1,00` was meant for a thousand
    return int(number) if number is not None and number.is_integer() and not is_slip else None


def decimal_number(text: str, unit: str) -> float | None:
    """With a point or a comma, but not `1,000`, which could be one or a thousand."""
    bare = _without(unit, text)
    try:
        number = float(bare if THOUSANDS.fullmatch(bare) else bare.replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) < 1e9 else None


def parse_corners(text: str) -> Corners:
    """Four points from eight numbers, with commas, spaces, semicolons or brackets between them."""
    try:
        numbers = [float(word) for word in re.findall(r"[^\s,;()\[\]]+", _plain(text))]
    except ValueError:
        numbers = []
    if len(numbers) != 8 or not all(map(math.isfinite, numbers)):
        raise InputError(f'"{text}" is not four corners. Give eight numbers, such as 0,0,900,0,900,600,0,600.')
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _without(unit: str, text: str) -> str:
    return re.sub(f"(?:{unit})$", "", _plain(text)).strip()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip().lower()


def _check_count(count: int, text: str) -> None:
    if count > MAX_PIECES:
        raise InputError(f'"{text}" makes {count:,} pieces, and the limit is {MAX_PIECES:,}. Check it against the box.')
