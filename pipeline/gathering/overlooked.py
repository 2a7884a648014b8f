"""Built work that the detector missed or misread, found by its print."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import Cell, Grid
from pipeline.core.card import Group, UnreadCard
from pipeline.core.lattice import Lattice, warped
from pipeline.gathering.built import STAGE, without_members
from pipeline.geometry.cover import Cover
from pipeline.geometry.shape import are_tiles
from pipeline.images import decode
from pipeline.matching.built.comparison import Comparison
from pipeline.matching.built.extent import true_extent
from pipeline.matching.built.overlays import Overlay, overlays_in
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

FEW = 2  # plain tiles in a photo, which may be all that the detector made of a finished puzzle
KNOWN = 0.8  # the share of an overlay that placed groups account for, from which it adds nothing
LID = 0.75  # the share of the cells in sight that a lid seems to fill
CONFIDENCE = 0.99  # in the place of a group whose features agree with the picture's
OUTLINE_PX = 24  # to a cell, where a group's outline is drawn

Seen = tuple[int, Pixels, Overlay]  # with the index and the pixels of its photo


def overlays_of(puzzle: Puzzle, picture: Picture, job: Job) -> Iterator[Seen]:
    """In the photos that may show built work."""
    for index in range(len(puzzle.photos)):
        if _may_show_work(puzzle, index):
            job.report(STAGE)
            pixels = decode(puzzle.photos[index])
            loose = [piece.outline for piece in puzzle.pieces if piece.photo == index and not are_tiles([piece])]
            yield from ((index, pixels, overlay) for overlay in overlays_in(pixels, picture, loose))


def with_overlooked_work(puzzle: Puzzle, picture: Picture, where: Registration, job: Job) -> Puzzle:
    """Each new group is placed, and replaces whatever was read on its cells."""
    comparison = cache(lambda: Comparison(picture, where, partial(job.report, STAGE)))
    for index, pixels, overlay in overlays_of(puzzle, picture, job):
        to_photo = overlay.to_photo @ where.cells_to_picture
        points = warped(np.linalg.inv(where.cells_to_picture), overlay.points)
        cells = {(row, col) for col, row in np.floor(points).astype(int).tolist() if where.grid.holds(row, col)}
        if len(cells) < 2 or _is_known(puzzle, index, points, to_photo):
            continue
        start, looking = Lattice(tuple(sorted(cells)), to_photo), partial(comparison().looks, pixels)
        lattice, shown = true_extent(start, _card_in(puzzle, index, start), looking, np.zeros(where.grid))
        if len(shown) > 1:
            puzzle = _with_group(puzzle, index, lattice, shown, where.grid)
    return puzzle


def _may_show_work(puzzle: Puzzle, index: int) -> bool:
    photo, loose = puzzle.photos[index], [piece for piece in puzzle.pieces if piece.photo == index]
    groups = [group for group in puzzle.groups if group.photo_id == photo.id]
    if photo.past or puzzle.hints.tile or (puzzle.picture and photo.data == puzzle.picture.data):
        return False
    if any(group.pinned for group in groups):
        return False
    has_other_card = groups or any(card.photo_id == photo.id for card in puzzle.unread)
    return bool(has_other_card or not loose or (len(loose) <= FEW and are_tiles(loose)))


def _is_known(puzzle: Puzzle, index: int, points: Points, to_photo: Array) -> bool:
    """Whether placed groups already have these points, which are in cells, in the same cells."""
    seen, known = warped(to_photo, points), np.zeros(len(points), bool)
    for group in puzzle.groups:
        if group.placed and group.photo_id == puzzle.photos[index].id:
            places, filled = group.lattice.in_cells(seen), set(group.lattice.cells)
            on_group = [(row, col) in filled for col, row in np.floor(places).astype(int).tolist()]
            known |= (np.linalg.norm(places - points, axis=1) < 0.5) & on_group
    return bool(known.mean() > KNOWN)


def _card_in(puzzle: Puzzle, index: int, matched: Lattice) -> Cover:
    """What the detector saw that is not loose, or else the cells whose features matched."""
    card: list[Group | UnreadCard] = [*puzzle.groups, *puzzle.unread]
    rings = [ring for each in card if each.photo_id == puzzle.photos[index].id for ring in each.outlines]
    return Cover(rings or _outlines(matched))


def _with_group(puzzle: Puzzle, index: int, lattice: Lattice, shown: set[Cell], grid: Grid) -> Puzzle:
    photo, filled = puzzle.photos[index], set(lattice.cells)
    members = {p.id for p in puzzle.pieces if p.photo == index and lattice.cell_at(*p.center) in shown}
    is_any_loose = any(piece.id not in members for piece in puzzle.on_table)
    if is_any_loose and len(filled) > LID * _in_sight(lattice, grid, photo.size):
        return puzzle

    def is_part(group: Group) -> bool:
        inside = [lattice.cell_at(*centre) in filled for centre in group.lattice.centres]
        return group.photo_id == photo.id and bool(np.mean(inside) >= 0.5)

    outlines, centres = tuple(_outlines(lattice)), lattice.centres
    x, y = centres.mean(axis=0).tolist()
    group = Group(puzzle.next_group_id, photo.id, outlines, (x, y), lattice, centres, True, CONFIDENCE)
    others = [other for other in puzzle.groups if not is_part(other)]
    return without_members(replace(puzzle, groups=(*others, group)), members)


def _in_sight(lattice: Lattice, grid: Grid, size: tuple[int, int]) -> int:
    every = tuple((row, col) for row in range(grid.rows) for col in range(grid.cols))
    centres = replace(lattice, cells=every).centres
    return int(((centres > 0) & (centres < size)).all(axis=1).sum())


def _outlines(lattice: Lattice) -> list[Points]:
    """Round the cells, the largest first."""
    rows, cols = np.transpose(lattice.cells)
    filled = np.zeros((rows.max() + 1, cols.max() + 1), np.uint8)
    filled[rows, cols] = 1
    fine = filled.repeat(OUTLINE_PX, axis=0).repeat(OUTLINE_PX, axis=1)
    rings = cv2.findContours(fine, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    in_cells = [(ring[:, 0] + 0.5) / OUTLINE_PX for ring in sorted(rings, key=cv2.contourArea, reverse=True)]
    return [lattice.in_photo(ring).astype(np.float32) for ring in in_cells]
