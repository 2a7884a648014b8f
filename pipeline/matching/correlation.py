"""Masked, normalised correlation of every piece and turn with many places in the picture, as matrix products."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Array, Points
from pipeline.matching.patches import WINDOW, Patches
from pipeline.matching.picture import PAD
from pipeline.matching.settings import MATCHING
from pipeline.system.threads import in_parallel


class Templates:
    """Pieces at their four turns; row `4 * piece + turn`."""

    def __init__(self, patches: Patches, px: int, *, detail: bool) -> None:
        colours, mask = (
            np.stack([np.rot90(a, -t, (1, 2)) for t in range(4)], 1) for a in patches.at(px, detail=detail)
        )
        self.px = px
        self.detail = detail
        self.used = mask.max(axis=(0, 1)) > 0.05
        colours = colours[:, :, self.used].reshape(4 * len(patches), -1, colours.shape[-1]).transpose(0, 2, 1)
        self.weights = mask[:, :, self.used].reshape(len(colours), -1)
        self.weights /= self.weights.sum(axis=1, keepdims=True)
        self.mean = np.einsum("ncp,np->nc", colours, self.weights)
        centred = colours - self.mean[..., None]
        self.variance = np.einsum("ncp,ncp,np->n", centred, centred, self.weights)
        self.kernels = (centred * self.weights[:, None]).reshape(len(colours), -1)
        self.kernels /= np.sqrt(self.variance + MATCHING.print_noise)[:, None]

    def windows(self, lab: Array, places: Points) -> Array:
        """(places, channels, pixels) of a flattened picture, about places given in units."""
        side = len(self.used)
        views = sliding_window_view(lab, (side, side), (0, 1))
        x, y = self._starts(lab, places)
        return views[y, x].reshape(len(places), lab.shape[2], -1).take(np.flatnonzero(self.used), axis=2)

    def moments(self, windows: Array, rows: Array | slice = slice(None)) -> tuple[list[Array], Array]:
        """Under the masks of `rows`, each window's mean in three channels and its variance; all (rows, places)."""
        return self._moments(windows, self.weights[rows])

    def correlate(self, windows: Array, rows: Array | slice = slice(None)) -> Array:
        """(rows, places), from -1 to 1."""
        spread = self.moments(windows, rows)[1]
        products = self.kernels[rows] @ windows.reshape(len(windows), -1).T
        spread += MATCHING.print_noise
        products /= np.sqrt(spread, out=spread)
        return products

    def evened(self, windows: Array) -> Array:
        """Flat, and scaled under the mean mask, so that their products with `kernels` are nearly correlations."""
        spread = self._moments(windows, self.weights.mean(axis=0, keepdims=True))[1]
        return windows.reshape(len(windows), -1) / np.sqrt(spread.T + MATCHING.print_noise)

    def correlate_everywhere(self, lab: Array, places: Points) -> Array:
        """As `correlate`, by filtering the whole picture: for a few pieces, far quicker than cutting out windows."""
        x, y = self._starts(lab, places)

        def filtered(plane: Array, values: Array) -> Array:
            kernel = np.zeros(self.used.shape, np.float32)
            kernel[self.used] = values
            return cv2.matchTemplate(plane, kernel, cv2.TM_CCORR)

        planes = cv2.split(lab)
        squares = (lab * lab).sum(axis=2)

        def correlated(row: int) -> Array:
            weights = self.weights[row]
            product = sum(map(filtered, planes, self.kernels[row].reshape(len(planes), -1)))
            spread = filtered(squares, weights) - sum(filtered(p, weights) ** 2 for p in planes if not self.detail)
            return (product / np.sqrt(np.maximum(spread, 0) + MATCHING.print_noise))[y, x]

        return np.array(in_parallel(correlated, range(len(self.kernels))))

    def _moments(self, windows: Array, weights: Array) -> tuple[list[Array], Array]:
        variance = weights @ np.einsum("ncp,ncp->np", windows, windows).T
        if self.detail:  # its mean is near zero already
            return [], variance
        means = [weights @ windows[:, channel].T for channel in range(3)]
        for mean in means:
            variance -= mean * mean
        return means, np.maximum(variance, 0, out=variance)

    def _starts(self, lab: Array, places: Points) -> Array:
        """x and y of each window's top-left pixel."""
        # Rounding halves to even would skip every other place.
        starts = np.floor((places + PAD - WINDOW / 2) * self.px + 0.501).astype(int)
        return np.clip(starts, 0, np.array(lab.shape[1::-1]) - len(self.used)).T


def strength(correlation: Array) -> Array:
    """A correlation on a scale where steps count alike: going from 0.9 to 0.95 says as much as from 0 to 0.7."""
    size = -np.log(1.01 - np.minimum(correlation**2, 1))
    return np.where(correlation < 0, -0.3 * size, size)
