"""What newly added photos show, and which of it the puzzle knew already."""

from dataclasses import replace
from functools import partial
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from pipeline.errors import InputError
from pipeline.identity.cornerless import with_corners_like
from pipeline.identity.inventory import STAGES
from pipeline.identity.lid import copies_of
from pipeline.identity.likeness import Descriptors
from pipeline.identity.overlaps import with_groups_once
from pipeline.identity.recognition import recognise, second_shots
from pipeline.identity.removal import with_table, without_photo, without_pieces
from pipeline.matching.patches import Patches
from pipeline.puzzle import Aside, Puzzle, SecondShot
from pipeline.system.job import Job

STAGE = "Recognising pieces"

# A person asks about one piece after another, and the window asks whether photos are known before it follows them.
_last_described = Descriptors((), Patches.of(()))
_arrivals: WeakKeyDictionary[Puzzle, tuple[Puzzle, Puzzle]] = WeakKeyDictionary()  # by `added`, with `before`


def arrivals(before: Puzzle, added: Puzzle, job: Job) -> Puzzle:
    """The photos that `added` has beyond `before`, as a puzzle of their own. The box picture is left out.

    A piece that `before` knows has its number and counts its sides as it did. The others have the next numbers.
    """
    if len(added.photos) == len(before.photos):
        raise InputError("No photo was given. Give at least one photo of the pieces.")
    if added not in _arrivals or _arrivals[added][0] is not before:
        new = _new_part(before, added)
        for index in reversed(copies_of(before.picture, before.corners, new.table) if before.picture else []):
            new = without_photo(without_pieces(new, {piece.id for piece in new.table.pieces_in(index)}), index)
        if not new.photos:
            name = added.photos[-1].name
            raise InputError(
                f"{name} is this puzzle's box picture, so nothing was changed. Give a photo of the pieces."
            )
        _arrivals[added] = before, _recognised(before, new, job)
    return _arrivals[added][1]


def _recognised(before: Puzzle, new: Puzzle, job: Job) -> Puzzle:
    if before.evidence.free and not before.evidence.free.awaits_grid:
        new = replace(new, pieces=with_corners_like(new.pieces, before.pieces))
    patches = Patches.of(new.pieces, job)
    links = second_shots(new.table, {}, lambda: patches, job)
    fresh = replace(new if new.picture else with_table(new, with_groups_once(new.table)), second_shots=links)
    distinct = [piece for piece in fresh.pieces if piece.id not in fresh.second_shots]
    known = descriptors_of(before, job)
    shown = {}
    if distinct and known.pieces:
        own = patches.take(np.flatnonzero([piece.id not in fresh.second_shots for piece in fresh.pieces]))
        shown = recognise(Descriptors(distinct, own), known, partial(job.report, STAGE))
    numbers = count(before.next_piece_id)
    named = {piece.id: shown.get(piece.id) or SecondShot(next(numbers), 0) for piece in fresh.pieces}
    shots = {
        named[i].of: SecondShot(named[shot.of].of, (shot.first_side + named[shot.of].first_side) % 4)
        for i, shot in fresh.second_shots.items()
    }
    return replace(
        fresh,
        pieces=tuple(replace(p.with_first_side(named[p.id].first_side), id=named[p.id].of) for p in fresh.pieces),
        second_shots=shots,
        aside=dict.fromkeys(shots, Aside.DUPLICATE),
    )


def descriptors_of(puzzle: Puzzle, job: Job) -> Descriptors:
    """Of its distinct pieces."""
    global _last_described
    pieces = tuple(piece for piece in puzzle.pieces if not puzzle.same_as(piece.id))
    if (described := _last_described).pieces != pieces:
        described = _last_described = Descriptors(pieces, Patches.of(pieces, job))
    return described


def _new_part(before: Puzzle, added: Puzzle) -> Puzzle:
    first = len(before.photos)
    ids = {photo.id for photo in added.photos[first:]}
    return Puzzle(
        added.photos[first:],
        before.picture,
        before.hints,
        tuple(replace(piece, photo=piece.photo - first) for piece in added.pieces if piece.photo >= first),
        groups=tuple(group for group in added.groups if group.photo_id in ids),
        unread=tuple(card for card in added.unread if card.photo_id in ids),
        stages=STAGES,
        advice=tuple(note for note in added.advice if note.photo_id in ids),
        no_spoilers=before.no_spoilers,
    )
