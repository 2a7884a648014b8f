"""How a puzzle in progress stands, in words: what an update changed, and whether the puzzle is complete."""

from pipeline.export.phrases import cell_name, counted, spelled
from pipeline.export.shown import as_shown
from pipeline.guidance.stock import Stock, take_stock
from pipeline.puzzle import Puzzle

MOST_NAMED = 6  # empty cells


def changes(before: Puzzle, after: Puzzle) -> str:
    """Such as "41 more laid, 3 not seen"."""
    on_table = {piece.id for piece in after.on_table if not after.same_as(piece.id)}
    built = len(after.constraints.filled) - len(before.constraints.filled)
    new = len(on_table - before.by_id.keys())
    parts = [
        (laid := len(after.board.laid - before.board.laid), f"{laid} more laid"),
        (unseen := len(after.unseen), f"{unseen} not seen"),
        (found := len(on_table.intersection(before.unseen)), f"{found} seen again"),
        (lifted := len(on_table & before.board.laid - after.board.laid), f"{lifted} loose again"),
        (new, counted(new, "new piece")),
        (built and built != laid, f"{counted(abs(built), 'more cell' if built > 0 else 'fewer cell')} built"),
    ]
    return ", ".join(words for count, words in parts if count) or "Nothing has changed"


def completeness(puzzle: Puzzle) -> str:
    """Such as "998 of 1,000 seen; these two cells have no piece: ...; one piece is from another puzzle."."""
    stock = take_stock(as_shown(puzzle))
    clauses = _count(puzzle, stock)
    if stock.strays:
        clauses.append(f"{spelled(stock.strays, 'piece is', 'pieces are')} from another puzzle")
    if puzzle.unseen:
        clauses.append(f"{spelled(len(puzzle.unseen), 'piece was', 'pieces were')} seen only in earlier photos")
    if puzzle.unread and stock.seen != stock.total:
        clauses.append("some card could not be read, so spread it out and take the photo again")
    return "; ".join(clauses) + "."


def names_empty_cells(stock: Stock) -> bool:
    return stock.total is not None and not stock.is_partial and 0 < len(stock.empty) <= MOST_NAMED


def _count(puzzle: Puzzle, stock: Stock) -> list[str]:
    if parts := puzzle.evidence.parts:
        return [f"{sum(map(len, parts)):,} seen, of {counted(len(parts), 'picture')}"]
    if stock.total is None:
        printed = f", of about {puzzle.hints.piece_count:,}" if puzzle.hints.piece_count else ""
        return [f"{stock.seen:,} seen{printed}", "the puzzle's size is not sure, so it may or may not be complete"]
    clauses = [f"{stock.seen:,} of {stock.total:,} seen"]
    if stock.is_partial:
        return [*clauses, "the photos seem to show only part of the puzzle, so add the rest to see if it is complete"]
    if stock.empty:
        clauses.append(_empty_cells(stock))
    if stock.unplaced:
        clauses.append(f"{spelled(stock.unplaced, 'piece has', 'pieces have')} no place yet")
    # A foreign piece can sit in a hole, but it is never sure there.
    board = puzzle.board
    if doubtful := sum(not spot.island and not board.is_sure(i) for i, spot in board.spots.items()):
        clauses += ["every cell has a piece"] * (not stock.empty)
        clauses.append(f"{spelled(doubtful, 'piece is', 'pieces are')} doubtful")
    elif not stock.empty:
        clauses.insert(1, "the puzzle is complete")
    return clauses


def _empty_cells(stock: Stock) -> str:
    cells = spelled(len(stock.empty), "cell has", "cells have")
    if not names_empty_cells(stock):
        return f"{cells} no piece"
    *others, last = (f"({cell_name(cell)})" for cell in stock.empty)
    return f"these {cells} no piece: {', '.join(others)} and {last}" if others else f"{cells} no piece {last}"
