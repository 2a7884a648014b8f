"""Built work that the detector missed or misread, found by its print."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import Cell, Grid
from pipeline.core.lattice import Lattice, warped
from pipeline.core.table import Group, Photo, Table, UnreadCard
from pipeline.geometry.cover import Cover
from pipeline.geometry.shape import are_tiles
from pipeline.hints import Hints
from pipeline.images import decode
from pipeline.matching.built.comparison import Comparison
from pipeline.matching.built.extent import true_extent
from pipeline.matching.built.members import STAGE
from pipeline.matching.built.overlays import Overlay, overlays_in
from pipeline.matching.frame import Registration
from pipeline.matching.grid.registration import guess_registration
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job

OUTLINE_PX = 24  # to a cell, where a group's outline is drawn

Seen = tuple[int, Pixels, Overlay]  # with the index and the pixels of its photo


def overlays_of(table: Table, picture: Photo, job: Job) -> Iterator[Seen]:
    """In the photos that may show built work."""
    for index, photo in enumerate(table.photos):
        if photo.data != picture.data and _may_show_work(table, index):
            job.report(STAGE)
            pixels = decode(photo)
            loose = [piece.outline for piece in table.pieces_in(index) if not are_tiles([piece])]
            yield from ((index, pixels, overlay) for overlay in overlays_in(pixels, Picture.of(picture), loose))


def with_overlooked_work(table: Table, picture: Photo, where: Registration, job: Job) -> Table:
    """Each new group is placed, and replaces whatever was read on its cells."""
    comparison = cache(lambda: Comparison(Picture.of(picture), where, partial(job.report, STAGE)))
    for index, pixels, overlay in overlays_of(table, picture, job):
        to_photo = overlay.to_photo @ where.cells_to_picture
        points = warped(np.linalg.inv(where.cells_to_picture), overlay.points)
        cells = {(row, col) for col, row in np.floor(points).astype(int).tolist() if where.grid.holds(row, col)}
        if len(cells) < 2 or _is_known(table.groups_in(table.photos[index]), points, to_photo):
            continue
        start = Lattice(tuple(sorted(cells)), to_photo)
        compare = partial(comparison().fits, pixels)
        lattice, shown = true_extent(start, _card_in(table, index, start), compare, np.zeros(where.grid))
        if len(shown) > 1:
            table = _with_group(table, index, lattice, shown, where.grid)
    return table


def with_finished_work(table: Table, photo: Photo, hints: Hints, job: Job) -> Table:
    """With no piece to fit a grid to, built work is sought in the picture on the grid that the hints suggest."""
    has_pieces = len(table.pieces) > MATCHING.few_tiles or (table.pieces and not are_tiles(table.pieces))
    if has_pieces or not hints.cell_count or any(group.placed for group in table.groups):
        return table
    picture = Picture.of(photo)
    where = guess_registration(picture, hints, picture.scaled(hints.corners, photo), job)
    guessed = with_overlooked_work(table, photo, where, job)
    # Where the two agree, the cuts that the detector saw give a better grid than the hints do.
    by_cuts, by_print = (sum(group.count for group in each.groups) for each in (table, guessed))
    return table if by_print / MATCHING.agreeing_ratio < by_cuts < by_print * MATCHING.agreeing_ratio else guessed


def _may_show_work(table: Table, index: int) -> bool:
    photo = table.photos[index]
    groups = table.groups_in(photo)
    if photo.past or any(group.pinned for group in groups):
        return False
    loose = table.pieces_in(index)
    has_other_card = groups or any(card.photo_id == photo.id for card in table.unread)
    return bool(has_other_card or not loose or (len(loose) <= MATCHING.few_tiles and are_tiles(loose)))


def _is_known(groups: list[Group], points: Points, to_photo: Array) -> bool:
    """Whether the placed groups already have these points, which are in cells, in the same cells."""
    seen = warped(to_photo, points)
    known = np.zeros(len(points), bool)
    for group in groups:
        if group.placed:
            places = group.lattice.in_cells(seen)
            filled = set(group.lattice.cells)
            on_group = [(row, col) in filled for col, row in np.floor(places).astype(int).tolist()]
            known |= (np.linalg.norm(places - points, axis=1) < 0.5) & on_group
    return bool(known.mean() > MATCHING.known_share)


def _card_in(table: Table, index: int, matched: Lattice) -> Cover:
    """What the detector saw that is not loose, or else the cells whose features matched."""
    card: list[Group | UnreadCard] = [*table.groups, *table.unread]
    rings = [ring for each in card if each.photo_id == table.photos[index].id for ring in each.outlines]
    return Cover(rings or _outlines(matched))


def _with_group(table: Table, index: int, lattice: Lattice, shown: set[Cell], grid: Grid) -> Table:
    photo = table.photos[index]
    rest = table.without({piece.id for piece in table.pieces_in(index) if lattice.cell_at(*piece.center) in shown})
    if rest.loose and len(lattice.cells) > MATCHING.lid_in_sight_share * _in_sight(lattice, grid, photo.size):
        return table
    x, y = lattice.centres.mean(axis=0).tolist()
    outlines = tuple(_outlines(lattice))
    group = Group(
        table.next_group_id, photo.id, outlines, (x, y), lattice, lattice.centres, True, MATCHING.overlay_confidence
    )
    others = [other for other in table.groups if other.photo_id != photo.id or not lattice.covers(other.lattice)]
    return replace(rest, groups=(*others, group), next_group_id=group.id + 1)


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
