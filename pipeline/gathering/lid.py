"""Which image is the box picture, when all were given at once or the wrong way round."""

from collections import Counter
from dataclasses import replace

import numpy as np

from pipeline.gathering.mistakes import with_remedy
from pipeline.geometry.warps import SQUARE
from pipeline.identity.inventory import FALSE_PIECES, shows_loose_pieces
from pipeline.identity.removal import without_pieces
from pipeline.matching.belonging import is_in_picture
from pipeline.matching.frame import Frame
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.sought import Sought
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

LID = "{} shows the finished picture, so it was taken as the box picture."
MOST_TRIED = 3  # photos
FEW_PIECES, FEW_PIECES_AREA = 0.1, 0.02  # that may lie beside a lid: a share of them all, and of its photo


def with_lid_found(puzzle: Puzzle, job: Job) -> Puzzle:
    """A photo with few pieces of its own or none, in which those of the others are found, becomes the picture."""
    if puzzle.hints.tile or len(puzzle.photos) < 2:
        return puzzle
    if picture_given := puzzle.picture:  # and perhaps among the photos too
        for index, photo in enumerate(puzzle.photos):
            if photo.data == picture_given.data and not puzzle.hints.corners and _may_be_lid(puzzle, index):
                puzzle = _emptied(puzzle, index, Frame(SQUARE, (1, 1)))
        return puzzle
    for index in [index for index in range(len(puzzle.photos)) if _may_be_lid(puzzle, index)][:MOST_TRIED]:
        photo, pieces = puzzle.photos[index], [piece for piece in puzzle.pieces if piece.photo != index]
        if not pieces:
            continue
        sought, picture = Sought.of(pieces, Patches.of(pieces, job)), Picture.of(photo)
        where = register(sought, picture, replace(puzzle.hints, corners=None), None, None, job)
        if where.obvious or (where.recognised and is_in_picture(sought, picture, where, job)):
            puzzle = _emptied(puzzle, index, where.frame)
            note, hints = LID.format(photo.name), replace(puzzle.hints, corners=None)
            return replace(puzzle, picture=photo, hints=hints, photo_notes={**puzzle.photo_notes, index: (note,)})
    return puzzle


def is_own_photo(puzzle: Puzzle) -> bool:
    """Whether the picture is a photo of these very pieces. With corners, the lid may well lie among them."""
    picture = puzzle.picture
    same = [index for index, photo in enumerate(puzzle.photos) if picture and photo.data == picture.data]
    return not puzzle.hints.corners and sum(piece.photo in same for piece in puzzle.pieces) > FALSE_PIECES


def with_own_photo_noted(puzzle: Puzzle) -> Puzzle:
    assert puzzle.picture is not None
    note = (
        f"{puzzle.picture.name} was given both as the pieces and as the picture, so it was solved without a picture. "
        "Give a photo of the box, or if the box is in this one, mark its corners."
    )
    return with_remedy(puzzle, note, "Solve Without It", puzzle.hints, "drop")


def swapped(puzzle: Puzzle, job: Job) -> Puzzle | None:
    """With the note and its cure, if the picture shows more loose pieces than the photos do."""
    if not (puzzle.picture and shows_loose_pieces(puzzle.picture, len(puzzle.pieces), job)):
        return None
    note = f"The picture, {puzzle.picture.name}, shows loose pieces. Were it and the pieces given the wrong way round?"
    return with_remedy(puzzle, note, "Swap Them", replace(puzzle.hints, corners=None), "swap")


def _may_be_lid(puzzle: Puzzle, index: int) -> bool:
    """One that was taken for the lid before is not taken again, so the person can take the picture away."""
    photo, pieces = puzzle.photos[index], [piece for piece in puzzle.pieces if piece.photo == index]
    if photo.past or LID.format(photo.name) in puzzle.photo_notes.get(index, ()):
        return False
    few = len(pieces) <= max(FALSE_PIECES, FEW_PIECES * len(puzzle.pieces))
    return bool(few and sum(piece.size**2 for piece in pieces) < FEW_PIECES_AREA * np.prod(photo.size))


def _emptied(puzzle: Puzzle, index: int, frame: Frame) -> Puzzle:
    """Without what was read on the lid. The photo stays listed, so that the others keep their indices."""
    photo_id, notes = puzzle.photos[index].id, Counter(puzzle.notes) - Counter(puzzle.photo_notes.get(index, ()))

    def on_lid(center: tuple[float, float]) -> bool:
        place = frame.in_units(np.divide(center, puzzle.photos[index].size))
        return bool(((place > 0) & (place < frame.size)).all())

    return replace(
        without_pieces(puzzle, {piece.id for piece in puzzle.pieces if piece.photo == index and on_lid(piece.center)}),
        groups=tuple(group for group in puzzle.groups if group.photo_id != photo_id or not on_lid(group.center)),
        unread=tuple(card for card in puzzle.unread if card.photo_id != photo_id),
        notes=tuple(notes.elements()),
        photo_notes={other: own for other, own in puzzle.photo_notes.items() if other != index},
        highest_group_id=puzzle.next_group_id - 1,
    )
