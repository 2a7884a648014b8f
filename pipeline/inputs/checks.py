"""Refusing impossible input at once, before any model is loaded."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from pipeline.board import Grid
from pipeline.core.limits import MAX_PHOTOS, MAX_PIECES, MAX_TOTAL_PIXELS
from pipeline.core.table import Photo, Table
from pipeline.errors import InputError
from pipeline.hints import Corners, Hints
from pipeline.images import load_pages, stated_pixels
from pipeline.inputs.folders import photo_files
from pipeline.system.job import Job

OUTSIDE = 0.25  # how far a corner may lie outside the picture, as a share of its width or height
SHORTEST_SIDE = 16  # pixels between two corners
LEAST_BEND = 15  # degrees by which a corner must differ from a straight line, and from a spike
# With more pieces than these two allow, the hint is wrong and they are no strays.
MOST_PER_CELL = 1.5
SPARE_PIECES = 3


def load_photos(paths: Sequence[Path], job: Job) -> list[Photo]:
    """Every page of every file, and of every photo in a folder."""
    files = photo_files(paths)
    _check_count(len(files))
    for path, pixels in zip(files, accumulate(map(stated_pixels, files)), strict=True):
        job.check()
        _check_pixels(pixels, path.name)
    photos: list[Photo] = []
    for done, path in enumerate(files):
        job.report("Reading photos", done, len(files))
        for page in load_pages(path):
            photos.append(page)
            check_totals(photos)
            job.report("Reading photos", done, len(files))
    return photos


def check_totals(photos: Sequence[Photo], piece_count: int = 0) -> None:
    """The limits on one puzzle, which its last photo is blamed for passing."""
    _check_count(len(photos))
    if photos:
        _check_pixels(sum(photo.size[0] * photo.size[1] for photo in photos), photos[-1].name)
    if piece_count > MAX_PIECES:
        raise InputError(
            f"{photos[-1].name} brings the count to {piece_count:,} pieces, and the limit is {MAX_PIECES:,}. "
            "Solve a part of the puzzle at a time."
        )


def check_hints(hints: Hints, picture: Photo | None) -> None:
    grid = hints.grid
    count = hints.piece_count
    if grid is not None and not (isinstance(grid, Grid) and min(grid) > 0):
        shown = tuple(grid) if isinstance(grid, Grid) else grid
        raise InputError(f"{shown!r} is not a grid. Give rows and then columns, whole numbers from 1, such as (6, 9).")
    if count is not None and not _is_whole(count, least=1):
        raise InputError(f"{count!r} is not a number of pieces. Give the number on the box, such as 500.")
    if hints.tile is not None and not _is_whole(hints.tile, least=1):
        raise InputError(f"{hints.tile!r} is not a size of tile. Give a whole number of pixels, such as 64.")
    if not _is_whole(hints.gap, least=0):
        raise InputError(f"{hints.gap!r} is not a gap between tiles. Give a whole number of pixels, from 0.")
    if hints.tile and hints.gap > hints.tile:
        raise InputError(
            f"A gap of {hints.gap:,} px is wider than the tiles, of {hints.tile:,} px, so nothing can be matched "
            "across it. Give the pixels lost between two neighbours."
        )
    if hints.turned not in (False, True):
        raise InputError(f"{hints.turned!r} does not say whether tiles are turned. Give True or False.")
    if hints.corners is not None and not _are_points(hints.corners):
        raise InputError(f"{hints.corners!r} is not four corners. Give four pairs of x and y, in pixels.")
    if (most := max(grid.cell_count if grid else 0, count or 0)) > MAX_PIECES:
        raise InputError(
            f"A puzzle of {most:,} pieces is over the limit of {MAX_PIECES:,}. Check the number against the box, "
            "or solve a part of the puzzle at a time."
        )
    if hints.corners and not picture:
        raise InputError("Corners were given without a picture. Add the picture, or leave the corners out.")
    if hints.corners and picture:
        check_corners(hints.corners, picture)


def check_pieces(table: Table, aside: Collection[int], in_play: int, hints: Hints) -> None:
    """Once it is known which pieces are set aside."""
    name = table.photos[0].name
    if len(aside) == len(table.pieces) and not table.groups:
        raise InputError(f"All the pieces in {name} seem to lie face down. Turn them over and take the photo again.")
    if hints.cell_count and in_play > MOST_PER_CELL * hints.cell_count + SPARE_PIECES:
        where = name + (" and the other photos" if len(table.photos) > 1 else "")
        size = f"a {hints.grid.rows}x{hints.grid.cols} grid" if hints.grid else f"a puzzle of {hints.piece_count}"
        raise InputError(
            f"There are {in_play} pieces in {where}, far too many for {size}. Correct it, or leave it out."
        )


def check_corners(corners: Corners, picture: Photo) -> None:
    points = np.array(corners, float)
    width, height = picture.size
    if points.shape != (4, 2) or not (np.abs(points / picture.size - 0.5) <= 0.5 + OUTSIDE).all():
        raise InputError(
            f"The corners do not lie in {picture.name}, which is {width} by {height} pixels. "
            "Give four points in it, with x to the right and y down."
        )
    sides = (np.roll(points, -1, axis=0) - points) @ np.array([1, 1j])
    if np.abs(sides).min() < SHORTEST_SIDE:
        raise InputError(f"Two corners in {picture.name} lie almost together. Give all four corners, in pixels.")
    bends = np.angle(np.roll(sides, -1) / sides, deg=True)
    if not ((bends > LEAST_BEND) & (bends < 180 - LEAST_BEND)).all():
        raise InputError(
            f"The corners in {picture.name} do not go clockwise round a four-sided shape. "
            "Give the top-left, top-right, bottom-right and bottom-left, in that order."
        )


def _is_whole(number: object, least: int) -> bool:
    return isinstance(number, int) and least <= number < 2**31


def _are_points(points: object) -> bool:
    """As `Hints` leaves those that it could read."""
    return isinstance(points, tuple) and all(
        isinstance(point, tuple) and list(map(type, point)) == [float, float] for point in points
    )


def _check_pixels(pixels: int, last: str) -> None:
    if pixels > MAX_TOTAL_PIXELS:
        limit = f"{MAX_TOTAL_PIXELS // 10**9} gigapixels"
        raise InputError(f"{last} takes the photos over the limit of {limit}. Use fewer or smaller ones.")


def _check_count(photos: int) -> None:
    if photos > MAX_PHOTOS:
        raise InputError(f"{photos:,} photos are over the limit of {MAX_PHOTOS:,}. Put more pieces in each photo.")
