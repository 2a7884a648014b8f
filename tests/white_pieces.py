"""Pieces with no print, whose outlines are traced about as well as small ones are in a real photo."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d


def white_and_shaky(pieces, error, photo=0):
    """`error` is in piece sizes. Each photo has errors of its own, and numbers its pieces from its own hundred."""
    rng = np.random.default_rng(photo)
    shaky = []
    for piece in pieces:
        shake = gaussian_filter1d(rng.normal(size=piece.sides.shape), 3, axis=1)
        sides = (piece.sides + shake * error * piece.size / shake.std()).astype(np.float32)
        crop = np.dstack([np.full_like(piece.crop[..., :3], 240), piece.crop[..., 3]])
        shaky.append(replace(piece, id=piece.id + 100 * photo, photo=photo, sides=sides, crop=crop))
    return shaky
