"""Whether pieces are in the picture at all. Some cell always suits a piece best, so this asks how well."""

import numpy as np

from models.arrays import Array
from pipeline.matching.cells.signals import measure
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job


def is_in_picture(queries: Queries, picture: Picture, where: Registration, job: Job) -> bool:
    """Plain pieces get the benefit of the doubt."""
    chosen = queries.patches.most_textured(MATCHING.belonging_probes)
    patches = queries.patches.take(chosen)
    fits = measure(patches, queries.flat[chosen], queries.photos[chosen], picture, where, job).fit
    return bool(np.median(fits) > MATCHING.usual_fit or are_plain(patches))


def are_plain(patches: Patches) -> bool:
    return bool(np.median(patches.texture) < MATCHING.clear_texture)


def are_foreign(fits: Array, patches: Patches) -> Array:
    """True for each piece with a clear print that is nowhere in the picture."""
    least = np.interp(
        patches.texture,
        (MATCHING.bold_texture, MATCHING.boldest_texture),
        (MATCHING.chance_fit, MATCHING.boldest_chance_fit),
    )
    return (fits < least) & (patches.texture > MATCHING.bold_texture)
