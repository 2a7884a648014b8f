"""The edits that go through the solver. Their work runs on its thread."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pipeline
from app.state.solver import Change, is_lid_alone
from pipeline import edits, lazy
from pipeline.board import Board
from pipeline.core.evidence import Evidence
from pipeline.core.table import Photo
from pipeline.edits.steps import as_step
from pipeline.errors import InputError
from pipeline.hints import Corners, Cut, Hints
from pipeline.images import load_pages, load_photo, photo_from_bytes, photo_from_pixels
from pipeline.images.kinds import PDF_START
from pipeline.inputs.parsing import parse_count, parse_grid
from pipeline.notes import Remedy
from pipeline.piece import Box
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


class Upload(NamedTuple):
    name: str
    data: bytes


# A file, a file from the phone, one of the puzzle's own photos, or what makes one of a pasted image
Source = Path | Upload | Photo | Callable[[], Photo]


def remove_photo(photo: Photo) -> Change:
    return Change("Remove Photo", lambda puzzle, _job: _without_photo(puzzle, photo))


def set_picture(source: Source | None) -> Change:
    text = "Remove Picture" if source is None else "Choose Picture"
    return _lasting(text, lambda puzzle, _job: _with_picture(puzzle, None if source is None else load(source)))


def use_as_picture(photo: Photo) -> Change:
    """For a photo of the lid that was added among those of the pieces."""
    return _lasting("Use as Picture", lambda puzzle, _job: _with_picture(_without_photo(puzzle, photo), photo))


def apply_remedy(remedy: Remedy) -> Change:
    def apply(puzzle: Puzzle, job: Job) -> Puzzle:
        same_cells = remedy.picture in ("keep", "mirror") and remedy.hints.grid in (None, puzzle.board.grid)
        return pipeline.apply_remedy(puzzle if same_cells else _unpinned(puzzle), remedy, job)

    return _lasting(remedy.verb, apply)


def corners_to_adjust(puzzle: Puzzle) -> Corners:
    """Clockwise, though those found in a mirrored picture run the other way."""
    assert puzzle.picture
    width, height = puzzle.picture.size
    corners = puzzle.hints.corners or puzzle.corners or ((0, 0), (width, 0), (width, height), (0, height))
    (across_x, across_y), (down_x, down_y) = np.subtract([corners[1], corners[3]], corners[0])
    is_mirrored = across_x * down_y < across_y * down_x
    return tuple(corners[index] for index in (1, 0, 3, 2)) if is_mirrored else corners


def set_corners(corners: Corners | None) -> Change:
    return _hint("Move Corners", lambda hints: replace(hints, corners=corners))


def parse_size(text: str) -> Hints:
    """A grid, a piece count, or nothing."""
    if not text.strip():
        return Hints()
    try:
        return Hints(piece_count=parse_count(text))
    except InputError:
        if not set(text.lower()) & set("x×*b\N{CYRILLIC SMALL LETTER HA}"):
            raise
    return Hints(grid=parse_grid(text))


def set_size(size: Hints) -> Change:
    """Takes the grid and the piece count from `size`."""
    return _hint("Change Size", lambda hints: _sized(hints, size))


def awaits_corners(puzzle: Puzzle) -> bool:
    """Whether it is a lid alone, of which nothing has told yet where the picture lies."""
    return is_lid_alone(puzzle) and not (puzzle.hints.corners or puzzle.board.marks)


def confirm_lid(corners: Corners, size: Hints) -> Change:
    return _hint("Confirm the Picture", lambda hints: replace(_sized(hints, size), corners=corners))


def set_cut(cut: Cut | None) -> Change:
    """A free cut has no grid, so of one that was given only the count is kept."""

    def edit(hints: Hints) -> Hints:
        return (
            replace(hints, cut=cut, grid=None, piece_count=hints.cell_count)
            if cut == "free"
            else replace(hints, cut=cut)
        )

    return _hint("Change the Cut", edit)


def _sized(hints: Hints, size: Hints) -> Hints:
    cut = None if size.grid and hints.cut == "free" else hints.cut
    return replace(hints, grid=size.grid, piece_count=size.piece_count, cut=cut)


def add_piece(photo: Photo, box: Box) -> Change:
    def apply(puzzle: Puzzle, job: Job) -> Puzzle:  # by now, an earlier change may have removed a photo
        if all(other.id != photo.id for other in puzzle.photos):
            raise InputError(f"{photo.name} was removed. Draw the box on another photo.")
        return pipeline.add_piece(puzzle, puzzle.photo_index(photo.id), box, job)

    return Change("Add Piece", apply)


def delete_pieces(piece_ids: Collection[int]) -> Change:
    def apply(puzzle: Puzzle, job: Job) -> Puzzle:
        rest = reduce(pipeline.remove_piece, piece_ids, puzzle)
        return pipeline.reassemble(rest, job) if rest.evidence.ids else rest

    return Change("Delete", apply, needs_solve=False)


def open_sheet(path: Path, hints: Hints) -> Change:
    def apply(_puzzle: Puzzle, job: Job) -> Puzzle:
        job.report("Loading the models")
        return pipeline.tiles.solve_sheet(load_photo(path), hints, job)

    return Change("Open Sheet", apply, needs_solve=False)


def load(source: Source) -> Photo:
    if isinstance(source, Path):
        return load_photo(source)
    if isinstance(source, Upload):
        return photo_from_bytes(source.data, source.name)
    return source if isinstance(source, Photo) else source()


def pages_of(source: Source) -> Iterable[Photo]:
    if isinstance(source, Upload) and PDF_START.match(source.data):
        return _pdf_pages(source)
    return load_pages(source) if isinstance(source, Path) else [load(source)]


def _pdf_pages(upload: Upload) -> Iterator[Photo]:
    file = io.BytesIO(upload.data)
    count = lazy.count_pages(file, upload.name)
    for index in range(count):
        name = f"{upload.name}, page {index + 1}" if count > 1 else upload.name
        yield photo_from_pixels(np.asarray(lazy.render_page(file, upload.name, index)), name, lossy=True)


def _without_photo(puzzle: Puzzle, photo: Photo) -> Puzzle:
    present = any(other.id == photo.id for other in puzzle.photos)
    return pipeline.remove_photo(puzzle, puzzle.photo_index(photo.id)) if present else puzzle


def _with_picture(puzzle: Puzzle, picture: Photo | None) -> Puzzle:
    evidence = puzzle.evidence if puzzle.pieces else Evidence()  # with no piece, it was all about the old picture
    hints = replace(puzzle.hints, corners=None)
    return replace(_unpinned(puzzle), picture=picture, corners=None, hints=hints, evidence=evidence)


def _hint(text: str, edit: Callable[[Hints], Hints]) -> Change:
    def apply(puzzle: Puzzle, _job: Job) -> Puzzle:
        hints = edit(puzzle.hints)
        # The solve carries a free cut's pins and ticks into any grid, by their points in the picture.
        same_cells = hints.grid in (None, puzzle.board.grid) or not puzzle.layout.has_cells
        return replace(puzzle if same_cells else _unpinned(puzzle), hints=hints)

    return _lasting(text, apply)


def _lasting(text: str, apply: Callable[[Puzzle, Job], Puzzle]) -> Change:
    """If it gives another picture, grid or cut, the project keeps the state from before it."""

    def keeping(before: Puzzle, job: Job) -> Puzzle:
        after = apply(before, job)
        is_same = after.picture is before.picture and after.hints.grid in (None, before.board.grid)
        return after if is_same and after.hints.cut == before.hints.cut else as_step(text, before, after)

    return Change(text, keeping)


def _unpinned(puzzle: Puzzle) -> Puzzle:
    """Another picture or grid gives rows and columns another meaning, so only what was said of the tray holds."""
    old = puzzle.board
    lifted = edits.to_tray(old, old.laid)  # they keep their ticks, but not their cells
    pins = old.pins.difference(old.placed)
    kept = Board(old.grid, lifted.spots, lifted.confidence, pins, laid=old.laid, places=lifted.places)
    groups = (
        replace(group, lattice=group.lattice.moved((0, 0)), placed=False, pinned=False) if group.placed else group
        for group in puzzle.groups
    )
    return replace(puzzle, board=kept, groups=tuple(groups))
