"""Counts, lists and places in English."""

from collections.abc import Iterable

from pipeline.board import Cell
from pipeline.core.layout import Hole, Site, middle_of
from pipeline.puzzle import Puzzle

NO_GRID_YET = "Rows and columns not known yet"
OF_THE_PICTURE = " of the picture"
MOST_LISTED = 12
NINTHS = (
    ("top left", "top centre", "top right"),
    ("middle left", "middle", "middle right"),
    ("bottom left", "bottom centre", "bottom right"),
)
SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def spelled(count: int, one: str, many: str) -> str:
    """Such as "one piece is" and "1,200 pieces are"."""
    number = SMALL_NUMBERS[count] if count < len(SMALL_NUMBERS) else f"{count:,}"
    return f"{number} {one if count == 1 else many}"


def listed(things: Iterable[str]) -> str:
    words = list(things)
    more = f" and {len(words) - MOST_LISTED} more" if len(words) > MOST_LISTED else ""
    return ", ".join(words[:MOST_LISTED]) + more


def cell_name(cell: Cell) -> str:
    return f"row {cell[0] + 1}, column {cell[1] + 1}"


def site_name(puzzle: Puzzle, site: Site) -> str:
    """Within its island, and as the board is turned. A free cut's is counted in piece widths."""
    if puzzle.awaits_grid and puzzle.corners:
        return ninth_name(puzzle, site)
    row, col = puzzle.layout.shown_cell_of(site)
    return cell_name((row, col)) if puzzle.layout.has_cells else f"about {row + 1} down, {col + 1} across"


def hole_name(puzzle: Puzzle, hole: Hole) -> str:
    return site_name(puzzle, hole.place)


def ninth_name(puzzle: Puzzle, site: Site) -> str:
    """For a site in the picture whose row and column are not known."""
    width, height = puzzle.layout.size
    x, y = middle_of(puzzle.layout.site_area(site))
    shown = complex(x / width - 0.5, y / height - 0.5) * 1j**puzzle.board.turn
    row, col = (min(max(round(3 * share) + 1, 0), 2) for share in (shown.imag, shown.real))
    return NINTHS[row][col] + OF_THE_PICTURE
