"""Removing photos and pieces. What is known of a piece lasts for as long as any photo shows it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from pipeline.core.table import Table
from pipeline.errors import InputError
from pipeline.identity.cornerless import resighted
from pipeline.identity.overlaps import with_groups_once
from pipeline.identity.recognition import second_shots
from pipeline.matching.patches import Patches
from pipeline.piece import Piece
from pipeline.puzzle import Aside, Puzzle
from pipeline.system.job import Job

Value = TypeVar("Value")


def remove_photo(puzzle: Puzzle, index: int) -> Puzzle:
    """A piece that another photo shows too keeps its number, spot, pin and tick, and takes its clearest sighting."""
    if not 0 <= index < len(puzzle.photos):
        raise InputError(f"There is no photo {index}. Give an index from 0 into the {len(puzzle.photos)} photos.")
    puzzle = _compared(puzzle)
    pieces = dict(puzzle.by_id)
    gone = set()
    for piece in puzzle.pieces:
        if piece.photo == index:
            elsewhere = {i: seen for i, seen in puzzle.sightings(piece.id).items() if seen.photo != index}
            clearest = max(elsewhere, key=lambda i: elsewhere[i].size, default=piece.id)
            pieces[piece.id] = Piece.seen_as(piece.id, elsewhere[clearest]) if elsewhere else piece
            gone.add(clearest)
    return without_photo(
        without_pieces(replace(resighted(puzzle, pieces.values()), pieces=tuple(pieces.values())), gone), index
    )


def remove_piece(puzzle: Puzzle, piece_id: int) -> Puzzle:
    """If the piece has a second shot, that takes its place under its own number."""
    if piece_id not in puzzle.by_id:
        return puzzle
    sightings = puzzle.sightings(piece_id)
    if len(sightings) == 1:
        return without_pieces(puzzle, {piece_id})
    heir = min(sightings.keys() - {piece_id})  # so that a piece's number stays below those of its second shots
    rest = _renumbered(without_pieces(puzzle, {heir}), {i: heir if i == piece_id else i for i in puzzle.by_id})
    pieces = (Piece.seen_as(heir, sightings[heir]) if p.id == heir else p for p in puzzle.pieces if p.id != piece_id)
    return replace(rest, pieces=tuple(pieces))


def _compared(puzzle: Puzzle) -> Puzzle:
    """Second shots are found by a solve, and none may have run since the last photo was added."""
    if puzzle.by_id.keys() <= {*puzzle.evidence.ids, *puzzle.aside}:
        return puzzle
    return link_second_shots(puzzle)


def link_second_shots(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    """Tie each second shot to its piece and set it aside, as a solve would."""
    job = job or Job()
    if not puzzle.picture:
        puzzle = with_table(puzzle, with_groups_once(puzzle.table))
    links = second_shots(puzzle.table, puzzle.second_shots, partial(Patches.of, puzzle.pieces, job), job)
    return replace(puzzle, second_shots=links, aside=dict.fromkeys(links, Aside.DUPLICATE) | dict(puzzle.aside))


def with_table(puzzle: Puzzle, table: Table) -> Puzzle:
    """Pieces that `table` lacks have turned out to be in a group. Those that the person knows of stay, and are laid."""
    board = puzzle.board
    members = puzzle.by_id.keys() - table.by_id.keys()
    known = members & board.known
    puzzle = replace(
        puzzle,
        pieces=tuple(table.by_id.get(piece.id, piece) for piece in puzzle.pieces),
        groups=table.groups,
        unread=table.unread,
        board=replace(board, laid=board.laid | known),
        highest_group_id=table.next_group_id - 1,
    )
    return without_pieces(puzzle, members - known) if members else puzzle


def without_photo(puzzle: Puzzle, index: int) -> Puzzle:
    """Its pieces have gone already."""
    photo_id = puzzle.photos[index].id
    return replace(
        puzzle,
        photos=puzzle.photos[:index] + puzzle.photos[index + 1 :],
        pieces=tuple(replace(p, photo=p.photo - 1) if p.photo > index else p for p in puzzle.pieces),
        groups=tuple(group for group in puzzle.groups if group.photo_id != photo_id),
        unread=tuple(card for card in puzzle.unread if card.photo_id != photo_id),
        highest_group_id=puzzle.next_group_id - 1,
    )


def without_pieces(puzzle: Puzzle, gone: set[int]) -> Puzzle:
    rest = replace(
        puzzle,
        pieces=tuple(piece for piece in puzzle.pieces if piece.id not in gone),
        evidence=puzzle.evidence if gone.isdisjoint(puzzle.evidence.ids) else puzzle.evidence.without(gone),
        highest_piece_id=puzzle.next_piece_id - 1,
    )
    return _renumbered(rest, {piece_id: piece_id for piece_id in rest.by_id})


def _renumbered(puzzle: Puzzle, numbers: Mapping[int, int]) -> Puzzle:
    """All that is said of each piece, under its new number. What is said of one that has none is dropped."""

    def keyed(values: Mapping[int, Value]) -> dict[int, Value]:
        return {numbers[i]: value for i, value in values.items() if i in numbers}

    old = puzzle.board
    evidence = puzzle.evidence
    board = replace(
        old,
        spots=keyed(old.spots),
        places=keyed(old.places),
        place_bans=frozenset((numbers[i], x, y) for i, x, y in old.place_bans if i in numbers),
        confidence=keyed(old.confidence),
        parked=keyed(old.parked),
        pins=frozenset(numbers[i] for i in old.pins if i in numbers),
        laid=frozenset(numbers[i] for i in old.laid if i in numbers),
        bans=frozenset((numbers[i], row, col) for i, row, col in old.bans if i in numbers),
    )
    shots = keyed(puzzle.second_shots).items()
    return replace(
        puzzle,
        board=board,
        evidence=replace(evidence, ids=tuple(numbers[i] for i in evidence.ids)),
        aside=keyed(puzzle.aside),
        second_shots={i: shot._replace(of=numbers[shot.of]) for i, shot in shots if shot.of in numbers},
    )
