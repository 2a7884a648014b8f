"""Taking up the cure for a mistake."""

from dataclasses import replace
from functools import reduce

from pipeline.core.table import Photo
from pipeline.identity.inventory import add_photos, with_lid_as_picture
from pipeline.identity.lid import Lid
from pipeline.identity.removal import remove_photo
from pipeline.images import decode, photo_from_pixels
from pipeline.notes import Remedy
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


def apply_remedy(puzzle: Puzzle, remedy: Remedy, job: Job | None = None) -> Puzzle:
    """The puzzle as it should have been given. `solve_puzzle` comes next."""
    picture = None if remedy.picture == "drop" else puzzle.picture
    hints = remedy.hints
    if picture and remedy.picture == "mirror":
        picture = _flipped(picture)
        if hints.corners:
            flipped = [(picture.size[0] - x, y) for x, y in hints.corners]
            hints = replace(hints, corners=tuple(flipped[corner] for corner in (1, 0, 3, 2)))
    if picture and remedy.picture == "swap":
        lid = min(range(len(puzzle.photos)), key=lambda index: sum(piece.photo == index for piece in puzzle.pieces))
        table = picture
        picture = puzzle.photos[lid]
        puzzle = add_photos(replace(remove_photo(puzzle, lid), picture=None), [table], job)
    if remedy.picture == "mirror photos":
        puzzle = _with_photos_flipped(puzzle, job)
    if remedy.photo_id and remedy.picture == "take":
        puzzle = with_lid_as_picture(puzzle, Lid.whole(puzzle.photo_index(remedy.photo_id)))
        picture = puzzle.picture
    advice = tuple(note for note in puzzle.advice if note.remedy is None)  # the others were worked out with it too
    return replace(puzzle, picture=picture, hints=hints, advice=advice)


def _with_photos_flipped(puzzle: Puzzle, job: Job | None) -> Puzzle:
    """Their pieces are found afresh. A photo that is the picture itself stays as it is."""
    kept = {puzzle.picture.data} if puzzle.picture else set()
    mirrored = [index for index, photo in enumerate(puzzle.photos) if photo.data not in kept]
    flipped = [_flipped(puzzle.photos[index]) for index in mirrored if not puzzle.photos[index].past]
    return add_photos(reduce(remove_photo, reversed(mirrored), puzzle), flipped, job)


def _flipped(photo: Photo) -> Photo:
    return photo_from_pixels(decode(photo)[:, ::-1], photo.name, lossy=True)
