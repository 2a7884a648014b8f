"""Where the puzzle lies in the picture, and its grid: guesses are tried against the pieces themselves."""

from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.board import SURE, Grid
from pipeline.hints import Corners, Hints
from pipeline.matching.frame import Registration
from pipeline.matching.grid.lattice import fit_grid
from pipeline.matching.grid.rivals import Anchors, Rivals
from pipeline.matching.grid.scale import Quad, best_frame
from pipeline.matching.grid.search import STAGE, Locations, bodies_in_frame, locate
from pipeline.matching.grid.verification import best_fitting
from pipeline.matching.lid import true_aspect
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job


class Located(NamedTuple):
    where: Registration  # the grid that the pieces are seen to lie on
    rivals: list[Rivals]  # at each fit
    settled: bool  # enough were seen to leave it at that
    obvious: bool  # as in `Registration`


def register(
    queries: Queries, picture: Picture, hints: Hints, corners: Corners | None, earlier: Registration | None, job: Job
) -> Registration:
    """`corners`, in the pixels of `picture`, are the person's. `earlier` is what fewer of the pieces gave."""
    patches = queries.patches
    quads = quads_of(picture, corners, job)
    located = _located(queries, picture, quads, hints, job)
    if not located:  # as when every outline takes in a hard shadow
        located = _located(replace(queries, patches=patches.trimmed()), picture, quads, hints, job)
    if not located:
        guess = _grids_from_count(quads[0], hints, patches.bodies, queries.count)[0]
        return replace(guess, recognised=False, doubt=0.0 if hints.grid else 1.0)
    where, rivals, settled, obvious = located
    fewest = MATCHING.fewest_to_move if corners and hints.grid else MATCHING.fewest_to_object
    if hints.cell_count and len(rivals[0].anchors.weights) < fewest and not where.frame.is_mirrored:
        # A lattice through so few could have any pitch and any crop, so the picture's frame is cut by the count.
        quad = next(quad for quad in quads if np.array_equal(quad.corners, rivals[0].frame.corners))
        where = best_fitting(
            _grids_from_count(quad, hints, patches.bodies, queries.count), patches, queries.flat, picture, job
        )
        rivals = rivals[:1]
    elif not settled and not where.frame.is_mirrored:
        is_sure = obvious and rivals[-1].chance_of_grid(where.grid) > MATCHING.beyond_doubt
        others = [] if is_sure else _grids_from_count(quads[0], hints, patches.bodies, queries.count)
        where = best_fitting([where, *others], patches, queries.flat, picture, job)
        # Fits to a few pieces wander, and the last may be far from the frame that is kept.
        rivals = [*rivals, rivals[-1].in_frame(where.frame, rivals[0].frame.corners)]
    # A few pieces bend each frame towards the grid that was fitted to them, so the first frame has a say too.
    where = _with_doubt(where, rivals[-1:] if settled else [rivals[0], rivals[-1]], earlier, hints)
    return replace(where, obvious=obvious)


def guess_registration(picture: Picture, hints: Hints, corners: Corners | None, job: Job) -> Registration:
    """From the picture and the hints alone, which must have a grid or a count."""
    return _grids_from_count(quads_of(picture, corners, job)[0], hints, np.ones((1, 2)), 0)[0]


def quads_of(picture: Picture, corners: Corners | None, job: Job) -> list[Quad]:
    size = picture.pixels.shape[1::-1]
    job.report(STAGE)
    found = [corners] if corners else picture.candidates
    job.report(STAGE)
    return [Quad(np.array(each) / size, true_aspect(each, size)) for each in found]


def _with_doubt(where: Registration, rivals: list[Rivals], earlier: Registration | None, hints: Hints) -> Registration:
    def of_numbers(where: Registration) -> float:
        return fmean(each.chance_of_numbers(where) for each in rivals)

    def of_grid(grid: Grid) -> float:
        return fmean(each.chance_of_grid(grid) for each in rivals)

    if (
        earlier
        and earlier.doubt < 1 - SURE
        and of_numbers(where) < SURE
        and of_numbers(earlier) > MATCHING.still_possible
    ):
        where = earlier
    best = max((each.best for each in rivals), key=of_grid)
    if hints.grid and of_grid(best) > of_grid(where.grid):
        enough = len(rivals[-1].anchors.weights) >= MATCHING.fewest_to_object
        return replace(where, doubt=1 - min(of_numbers(where), of_grid(where.grid)), rather=best if enough else None)
    return replace(where, doubt=1 - of_numbers(where))


def _located(queries: Queries, picture: Picture, quads: list[Quad], hints: Hints, job: Job) -> Located | None:
    patches = queries.patches
    flat = queries.flat
    few = patches.take(patches.most_textured(MATCHING.frame_probes))
    best = best_frame(partial(locate, few, picture, job=job), quads, hints.cell_count, queries.count)

    on_frame = np.flatnonzero(flat.max(axis=1) > 0)
    chosen = np.union1d(
        patches.most_textured(MATCHING.anchors), on_frame[:: len(on_frame) // MATCHING.edge_anchors + 1]
    )
    probes = patches.take(chosen)
    frame = best.frame
    located = None
    obvious = False
    grids = [hints.grid, hints.grid.transposed] if hints.grid else []
    rivals = list[Rivals]()
    for _ in range(MATCHING.refits):
        locations = locate(probes, picture, frame, job)
        found = locations.found
        if not found.any() or (not located and max(locations.quality, best.quality) < MATCHING.plausible_quality):
            break
        anchors, aspect = _anchors(probes, flat[chosen], locations)
        rivals.append(Rivals.of(frame, best.frame.corners, anchors, hints, queries.count, queries.count_spread))
        grid, fitted_corners = fit_grid(rivals[-1], best.frame.corners, grids)
        moved = np.abs(fitted_corners - frame.corners).max() * max(grid)
        obvious = obvious or bool(
            found.sum() >= MATCHING.enough_found and locations.quality > MATCHING.convincing_quality
        )
        most = found.sum() >= min(
            max(MATCHING.enough_found, MATCHING.enough_found_share * len(found)),
            MATCHING.enough_found_share * grid.cell_count,
        )
        # Where much of the picture is plain, few of the pieces are found, but enough to agree on a grid.
        agreed = (
            obvious and found.sum() >= MATCHING.enough_found and rivals[-1].chance_of_grid(grid) > MATCHING.beyond_doubt
        )
        located = Located(Registration.of(fitted_corners, grid, aspect), rivals, bool(most or agreed), obvious)
        frame = located.where.frame
        if moved < MATCHING.corner_tolerance:
            break
    return located


def _anchors(patches: Patches, flat: Array, locations: Locations) -> tuple[Anchors, float]:
    """The clear locations, and the shape of a cell as those pieces give it."""
    found = locations.found
    turns = locations.turns[:, None]
    bodies = np.sort(bodies_in_frame(patches, locations), axis=1)
    extents = bodies[:, 2:].mean(axis=1) - bodies[:, :2].mean(axis=1)
    facing = np.take_along_axis(flat, (np.arange(4) - turns) % 4, axis=1)
    aspects = np.log(patches.bodies[:, 0] / patches.bodies[:, 1]) * (1 - 2 * (locations.turns % 2))
    weights = np.minimum(locations.margins / MATCHING.full_weight_margin, 1)
    anchors = Anchors(locations.poses[found, :, 2], extents[found], facing[found], weights[found])
    return anchors, float(np.exp(np.median(aspects[found])))


def _grids_from_count(quad: Quad, hints: Hints, bodies: Array, seen: int) -> list[Registration]:
    """The grids that the count and the shapes alone suggest for a frame, likeliest first."""
    corners, aspect = quad
    count = hints.piece_count or seen
    oblong = np.median(np.abs(np.log(bodies[:, 0] / bodies[:, 1])))

    def misfit(grid: Grid) -> float:
        cell = abs(np.log(aspect * grid.rows / grid.cols))
        return abs(cell - oblong) + 3 * abs(np.log(grid.cell_count / count))

    near = {Grid(rows, max(1, count // rows + more)) for rows in range(1, count + 1) for more in (0, 1)}
    grids = [hints.grid] if hints.grid else sorted(sorted(near), key=misfit)[: MATCHING.grids_from_count]
    return [Registration.of(corners, grid, aspect * grid.rows / grid.cols) for grid in grids]
