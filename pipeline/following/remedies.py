"""Taking up the cure for a mistake."""

from dataclasses import replace

from pipeline.identity.inventory import add_photos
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
        picture = photo_from_pixels(decode(picture)[:, ::-1], picture.name, lossy=True)
        if hints.corners:
            flipped = [(picture.size[0] - x, y) for x, y in hints.corners]
            hints = replace(hints, corners=tuple(flipped[corner] for corner in (1, 0, 3, 2)))
    if picture and remedy.picture == "swap":
        lid = min(range(len(puzzle.photos)), key=lambda index: sum(piece.photo == index for piece in puzzle.pieces))
        table = picture
        picture = puzzle.photos[lid]
        puzzle = add_photos(replace(remove_photo(puzzle, lid), picture=None), [table], job)
    advice = tuple(note for note in puzzle.advice if note.remedy is None)  # the others were worked out with it too
    return replace(puzzle, picture=picture, hints=hints, advice=advice)
