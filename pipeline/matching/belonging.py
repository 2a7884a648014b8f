"""Whether pieces are in the picture at all. Some cell always suits a piece best, so this asks how well."""

import numpy as np

from models.arrays import Array
from pipeline.matching.cells.signals import measure
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.system.job import Job

PROBES = 16
CHANCE_FIT = 0.35  # a piece's best fit in another puzzle's picture is seldom stronger
USUAL_FIT = 0.55  # and that of the middling piece in its own picture seldom weaker
CLEAR_TEXTURE, BOLD_TEXTURE = 3.0, 4.0  # from which most prints would be found if they were there; and any one
BOLDEST_TEXTURE, BOLDEST_FIT = 12.0, 0.45  # the bolder a print, the better it fits by chance, and in its own place


def is_in_picture(queries: Queries, picture: Picture, where: Registration, job: Job) -> bool:
    """Plain pieces get the benefit of the doubt."""
    chosen = queries.patches.most_textured(PROBES)
    patches = queries.patches.take(chosen)
    fits = measure(patches, queries.flat[chosen], queries.photos[chosen], picture, where, job).fit
    return bool(np.median(fits) > USUAL_FIT or are_plain(patches))


def are_plain(patches: Patches) -> bool:
    return bool(np.median(patches.texture) < CLEAR_TEXTURE)


def are_foreign(fits: Array, patches: Patches) -> Array:
    """True for each piece with a clear print that is nowhere in the picture."""
    least = np.interp(patches.texture, (BOLD_TEXTURE, BOLDEST_TEXTURE), (CHANCE_FIT, BOLDEST_FIT))
    return (fits < least) & (patches.texture > BOLD_TEXTURE)
