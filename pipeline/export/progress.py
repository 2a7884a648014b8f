"""How a puzzle in progress stands, in words: what an update changed, and whether a piece is missing."""

from pipeline.export.phrases import cell_name, counted, hole_name, spelled
from pipeline.export.shown import as_shown
from pipeline.guidance.standing import doubtful_pieces, standing
from pipeline.guidance.stock import Stock, take_stock
from pipeline.puzzle import Puzzle

MOST_NAMED = 6  # empty cells


def changes(before: Puzzle, after: Puzzle) -> str:
    """Such as "41 more laid, 3 not seen"."""
    on_table = {piece.id for piece in after.on_table if not after.same_as(piece.id)}
    laid = standing(after).laid - standing(before).laid
    joined = len(after.board.laid - before.board.laid)
    lifted = len(on_table & before.board.laid - after.board.laid)
    new = len(on_table - before.by_id.keys())
    parts = [
        (laid > 0, f"{laid} more laid"),
        (laid < 0 and not lifted, f"{-laid} fewer laid"),
        (laid <= 0 < joined, f"{joined} more joined"),
        (unseen := len(after.unseen), f"{unseen} not seen"),
        (found := len(on_table.intersection(before.unseen)), f"{found} seen again"),
        (lifted, f"{lifted} loose again"),
        (new, counted(new, "new piece")),
    ]
    return ", ".join(words for count, words in parts if count) or "Nothing has changed"


def how_it_stands(puzzle: Puzzle, is_all: bool = False) -> str:
    """Such as "120 laid, 178 loose, 2 missing". With `is_all`, the person has photographed every piece they have."""
    now = standing(puzzle)
    doubt = f" ({now.doubtful:,} in doubt)" if now.doubtful else ""
    parts = [f"{now.laid:,} laid", f"{now.loose:,} loose{doubt}"]
    if now.missing:
        parts.append(f"{now.missing:,} {'not seen yet' if now.is_partial and not is_all else 'missing'}")
    elif now.missing is not None:
        parts.append("none missing")
    return ", ".join(parts)


def completeness(puzzle: Puzzle) -> str:
    """Such as "998 of 1,000 seen; these two cells have no piece: ...; one piece is from another puzzle."."""
    puzzle = as_shown(puzzle)
    stock = take_stock(puzzle)
    clauses = _count(puzzle, stock)
    if stock.strays:
        perhaps = "" if stock.can_tell_strays else "perhaps "
        clauses.append(f"{spelled(stock.strays, 'piece is', 'pieces are')} {perhaps}from another puzzle")
    if puzzle.unseen:
        clauses.append(f"{spelled(len(puzzle.unseen), 'piece was', 'pieces were')} seen only in earlier photos")
    if puzzle.unread and stock.seen != stock.total:
        clauses.append("some card could not be read, so spread it out and take the photo again")
    return "; ".join(clauses) + "."


def _count(puzzle: Puzzle, stock: Stock) -> list[str]:
    if parts := puzzle.evidence.parts:
        return [f"{sum(map(len, parts)):,} seen, of {counted(len(parts), 'picture')}"]
    if stock.total is None:
        printed = f", of about {puzzle.hints.piece_count:,}" if puzzle.hints.piece_count else ""
        return [f"{stock.seen:,} seen{printed}", "the puzzle's size is not sure, so pieces may be missing"]
    clauses = [f"{stock.seen:,} of {stock.total:,} seen"]
    if stock.is_partial:
        return [
            *clauses,
            "the photos seem to show only part of the puzzle, so add the rest to see if any piece is missing",
        ]
    if stock.empty:
        clauses.append(_empty_cells(stock))
    if stock.holes:
        clauses.append(_holes(puzzle, stock))
    if stock.unplaced:
        clauses.append(f"{spelled(stock.unplaced, 'piece has', 'pieces have')} no place yet")
    # A foreign piece can sit in a hole, but it is never sure there.
    if doubtful := len(doubtful_pieces(puzzle)):
        clauses += ["every cell has a piece" if puzzle.layout.has_cells else "no gap is left"] * (not stock.room)
        clauses.append(f"{spelled(doubtful, 'piece is', 'pieces are')} doubtful")
    elif not stock.room:
        clauses.insert(1, "no piece is missing")
    return clauses


def _empty_cells(stock: Stock) -> str:
    cells = spelled(len(stock.empty), "cell has", "cells have")
    if len(stock.empty) > MOST_NAMED:
        return f"{cells} no piece"
    *others, last = (f"({cell_name(cell)})" for cell in stock.empty)
    return f"these {cells} no piece: {', '.join(others)} and {last}" if others else f"{cells} no piece {last}"


def _holes(puzzle: Puzzle, stock: Stock) -> str:
    holes = f"{spelled(len(stock.holes), 'gap is', 'gaps are')} left"
    if stock.room > len(stock.holes):
        holes += f", for about {counted(stock.room, 'piece')}"
    places = " ".join(f"({hole_name(puzzle, hole)})" for hole in stock.holes)
    return holes if len(stock.holes) > MOST_NAMED else f"{holes} {places}"
