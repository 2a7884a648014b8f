"""Some of the pieces in each group, cut out of their photo so that they can be matched as loose ones are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import STEPS
from pipeline.core.lattice import Lattice
from pipeline.core.table import Group, Table
from pipeline.geometry.cover import Cover
from pipeline.images import decode, with_alpha
from pipeline.matching.patches import Patches, patch_of
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job

STAGE = "Reading the built work"
ALONG_SIDE = np.linspace(-0.25, 0.25, 7)  # cells, where a tab or a blank would be


@dataclass(frozen=True, eq=False)
class Members:
    """Of one group."""

    photo: int
    count: int  # of all its pieces, of which these are some
    centres: Points  # in the photo
    patches: Patches  # square to its lattice
    flat: Array  # (members, direction): log-odds that the side facing that way is on the frame


def read_members(table: Table, job: Job) -> list[Members]:
    """In the order of the groups."""
    pixels_of = lru_cache(maxsize=1)(decode)
    members = []
    for group in table.groups:
        job.report(STAGE)
        index = table.photo_index(group.photo_id)
        members.append(_members_of(group, index, pixels_of(table.photos[index]), table.groups))
    return members


def _members_of(group: Group, photo: int, pixels: Pixels, groups: Sequence[Group]) -> Members:
    """Each of all the `groups` gets its share of members."""
    lattice = group.lattice
    cover = Cover(group.outlines)
    centres = group.centres if len(group.centres) > 1 else lattice.centres
    wanted = max(MATCHING.fewest_members, MATCHING.most_members * group.count // sum(other.count for other in groups))
    centres = centres[np.unique(np.linspace(0, len(centres) - 1, wanted).round().astype(int))]
    flat = np.array([_flat_odds(lattice, cover, centre) for centre in centres], np.float32)
    return Members(photo, group.count, centres, patches_at(pixels, lattice, centres, cover), flat)


def patches_at(pixels: Pixels, lattice: Lattice, centres: Points, cover: Cover | None) -> Patches:
    """What lies on the card about these points of the photo. With no `cover`, the body of a cell and no more."""
    patches = []
    bodies = []
    for centre in centres:
        ends = lattice.in_photo(lattice.in_cells(centre) + np.array([np.eye(2), -np.eye(2)]) / 2)
        steps = (ends[0] - ends[1]).T
        lengths = np.linalg.norm(steps, axis=0)
        size = float(np.sqrt(lengths.prod()))
        axes = steps * size / lengths
        last = np.array(pixels.shape[1::-1]) - 1
        (x0, y0), (x1, y1) = (np.clip(centre + way * lengths.max(), 0, last).astype(int) for way in (-1, 1))
        xs = np.arange(x0, x1 + 1)
        ys = np.arange(y0, y1 + 1)[:, None]
        across = (xs - centre[0]).astype(np.float32)
        down = (ys - centre[1]).astype(np.float32)
        if cover:
            points = np.stack(np.broadcast_arrays(xs, ys), axis=-1)
            alpha = cover.at(points) * (across**2 + down**2 < (MATCHING.member_radius * size) ** 2)
        else:
            alpha = np.maximum(*(np.abs(a * across + b * down) for a, b in np.linalg.inv(steps).tolist())) < 0.5
        crop = with_alpha(pixels[y0 : y1 + 1, x0 : x1 + 1], 255 * alpha.astype(np.uint8))
        patches.append(patch_of(crop, centre - (x0, y0), axes, size))
        bodies.append(lengths / size)
    labs, masks = zip(*patches, strict=True)
    return Patches(np.stack(labs), np.stack(masks), np.array(bodies))


def _flat_odds(lattice: Lattice, cover: Cover, centre: Points) -> list[float]:
    middle = np.floor(lattice.in_cells(centre)) + 0.5
    odds = []
    for down, across in STEPS:
        side = middle + ALONG_SIDE[:, None] * (down, across)
        within, beyond, next_cell = (
            cover.at(lattice.in_photo(side + np.multiply(out, (across, down))))
            for out in (0.5 - MATCHING.side_probe_depth, 0.5 + MATCHING.side_probe_depth, 1)
        )
        # The outermost row or column of a group is seldom long unless it is the frame.
        reaches = np.array(lattice.cells) @ (down, across)
        own = np.floor(middle[::-1]) @ (down, across)
        straight = within.all() > beyond.any() or (
            own == reaches.max() and (reaches == own).sum() >= MATCHING.long_edge_cells
        )
        odds.append(
            MATCHING.joined_side_odds
            if next_cell.mean() > 0.5
            else MATCHING.straight_side_odds
            if straight
            else MATCHING.cut_side_odds
        )
    return odds
