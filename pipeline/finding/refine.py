"""Mend and sharpen the outlines in one photo, from what its own pieces and table look like.

The outline network sees one piece at a time, and now and then takes a bold patch of the picture for the table.
All the outlines together are mostly right, though, so they show which colours are piece and which are table or shadow.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from models.arrays import Array, Pixels, Points
from pipeline.finding.settings import FINDING
from pipeline.geometry.rim import signed_depth
from pipeline.system.threads import Result, in_parallel

SIZE = 128  # pixels along a square of the piece's area, in the view where the work is done
REACH = 0.55 * SIZE  # how far beyond its outline a piece can turn out to go


@dataclass
class _View:
    bins: Array  # each pixel's colour relative to the table around, as a histogram bin
    face: Array
    others: Array  # where other pieces lie
    origin: Array
    scale: Array

    def to_photo(self, points: Points) -> Points:
        return (points + 0.5) / self.scale - 0.5 + self.origin

    def close_round(self, face: Array) -> "_View":
        """The part that lies NEAR another face."""
        x, y, width, height = cv2.boundingRect(face)
        low = np.maximum([x - FINDING.table_band_px, y - FINDING.table_band_px], 0)
        part = np.s_[low[1] : y + height + FINDING.table_band_px, low[0] : x + width + FINDING.table_band_px]
        return _View(self.bins[part], face[part], self.others[part], self.origin + low / self.scale, self.scale)


def refine_outlines(photo: Pixels, outlines: Sequence[Points], report: Callable[[], None]) -> list[Points]:
    """A better outline for each one given. `report` is called often, and may cancel."""
    boxes = np.array([[*outline.min(axis=0), *outline.max(axis=0)] for outline in outlines])

    def everywhere(work: Callable[[int], Result], indices: Iterable[int]) -> dict[int, Result]:
        return dict(zip(indices, in_parallel(work, indices, lambda _: report()), strict=True))

    def first_look(index: int) -> Array:
        sampled[index] = view = _view(photo, outlines, boxes, index)
        return _colour_counts(view.close_round(view.face))

    def second_look(index: int) -> Array:
        view = sampled[index]
        return counts[index] if (face := _mended(view, odds)) is view.face else _colour_counts(view.close_round(face))

    def refined(index: int) -> Points:
        view = sampled.get(index) or _view(photo, outlines, boxes, index)
        return _sharpened(view.close_round(_mended(view, odds)), odds)

    every = range(len(outlines))
    sampled = dict[int, _View]()
    counts = everywhere(first_look, every[:: len(outlines) // FINDING.colour_samples + 1])
    odds = _colour_odds(counts.values())
    odds = _colour_odds(everywhere(second_look, counts).values())
    return list(everywhere(refined, every).values())


def _view(photo: Pixels, outlines: Sequence[Points], boxes: Array, index: int) -> _View:
    zoom = SIZE / max(cv2.contourArea(outlines[index].astype(np.float32)), 1) ** 0.5
    low = np.maximum(boxes[index, :2] - REACH / zoom, 0).astype(int)
    high = np.minimum(boxes[index, 2:] + REACH / zoom + 1, photo.shape[1::-1]).astype(int)
    halvings = int(np.log2(max(min(1 / zoom, *(high - low)), 1)))
    high -= (high - low) % 2**halvings
    size = np.maximum((high - low) * zoom, 1).astype(int)
    crop = photo[low[1] : high[1], low[0] : high[0], :3]
    pixels = _resized(crop, size, halvings)
    scale = size / (high - low)
    face, others = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for near in np.flatnonzero((boxes[:, :2] <= high).all(axis=1) & (boxes[:, 2:] >= low).all(axis=1)).tolist():
        points = (outlines[near][:: 1 if near == index else 3] - low + 0.5) * scale - 0.5
        cv2.fillPoly(face if near == index else others, [np.round(16 * points).astype(np.int32)], 1, shift=4)

    around = pixels[::6, ::6][(face[::6, ::6] | others[::6, ::6]) == 0]
    table = np.median(around, axis=0) if len(around) else np.zeros(3)
    # The bins are finest near the table's own colour, where dark on dark and pale on pale are decided.
    contrast = np.arcsinh(np.log((np.arange(256)[:, None] + 25) / (table + 25)) / 0.12)
    levels = (
        (contrast * FINDING.colour_bins / 7 + FINDING.colour_bins / 2).clip(0, FINDING.colour_bins - 1).astype(np.uint8)
    )
    by_channel = levels * FINDING.colour_bins ** np.arange(2, -1, -1, dtype=np.int16)
    red, green, blue = map(cv2.LUT, cv2.split(pixels), by_channel.T.copy())
    bins = red + green + blue
    return _View(bins, face, others, low, scale)


def _resized(pixels: Pixels, size: Array, halvings: int) -> Pixels:
    """Averaging is slow by any factor but two, so the rest is interpolated."""
    for _ in range(halvings):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_CUBIC if size[0] > pixels.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels, size.tolist(), interpolation=method)


def _colour_counts(view: _View) -> Array:
    """(2, bins): the pixels of the face, and of the table close by."""
    outside = (_dilated(view.face, 2 * FINDING.table_band_px + 1) > view.face) & (view.others == 0)
    return np.stack(
        [np.bincount(view.bins[region], minlength=FINDING.colour_bins**3) for region in (view.face > 0, outside)]
    )


def _colour_odds(each_view: Iterable[Array]) -> Array:
    """For each bin, log-odds that it is a piece's colour rather than that of the table close by."""
    counts = sum(each_view, np.zeros((2, FINDING.colour_bins**3)))
    inside, beyond = gaussian_filter(
        counts.reshape(2, FINDING.colour_bins, FINDING.colour_bins, FINDING.colour_bins), (0, 0.6, 0.6, 0.6)
    ).reshape(2, -1)
    # A colour never seen is a piece's, since the table is the less varied of the two.
    return np.log((inside / max(inside.sum(), 1) + 3e-5) / (beyond / max(beyond.sum(), 1) + 3e-6)).astype(np.float32)


def _mended(view: _View, odds: Array) -> Array:
    """The face with the patches of piece colour that adjoin it and that the table closes off."""
    close = view.close_round(view.face)
    if not (_thick(_spare(close, odds)) & _dilated(close.face, 5)).any():  # as for most pieces
        return view.face
    count, labels = cv2.connectedComponents(_thick(spare := _spare(view, odds)))
    patch = labels > 0
    areas = np.bincount(labels[patch], minlength=count)
    sure = np.bincount(labels[patch], odds[view.bins[patch]], count) > FINDING.piece_colour_odds * areas
    touching = (labels[patch & (_dilated(mask, 5) > 0)] for mask in (view.face, view.others))
    own, foreign = (np.bincount(each, minlength=count) for each in touching)
    gained = sure & (own > 2 * foreign) & (areas < 0.4 * SIZE**2)
    gained[[0, *labels[[0, -1]].ravel(), *labels[:, [0, -1]].ravel()]] = False
    if not gained.any():
        return view.face
    added = _dilated(gained.astype(np.uint8)[labels.astype(int)], 5) & spare
    joined = cv2.morphologyEx(np.maximum(view.face, added), cv2.MORPH_CLOSE, _disc(5))
    return cv2.fillPoly(np.zeros_like(joined), [_largest_contour(joined)], 1)


def _spare(view: _View, odds: Array) -> Array:
    """Where the colour is a piece's, but no outline has it."""
    likely = cv2.blur(odds.clip(-FINDING.most_pixel_odds, FINDING.most_pixel_odds).take(view.bins), (3, 3)) > 0
    return (likely & ((view.face | view.others) == 0)).view(np.uint8)


def _thick(mask: Array) -> Array:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, _disc(FINDING.thinnest_patch_px))


def _sharpened(view: _View, odds: Array) -> Points:
    """The outline, in the photo's pixels."""
    depth = signed_depth(view.face > 0)
    colour = odds.clip(-FINDING.most_pixel_odds, FINDING.most_pixel_odds).take(view.bins)
    colour[view.others > 0] = 0
    score = cv2.GaussianBlur(colour + FINDING.outline_pull * depth, (0, 0), FINDING.smoothing_px)
    inside = (score > 0).astype(np.uint8)
    contour = _largest_contour(inside if inside.any() else view.face)
    # One Newton step from each pixel of the contour to where the score crosses zero
    x, y = contour.T
    slope = np.stack([cv2.Sobel(score, -1, dx, 1 - dx, scale=1 / 8)[y, x] for dx in (1, 0)], axis=1)
    step = slope * score[y, x, None] / ((slope**2).sum(axis=1, keepdims=True) + 1e-6)
    return view.to_photo(contour - step.clip(-1, 1))


def _largest_contour(mask: Array) -> Array:
    return max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)[:, 0]


def _disc(width: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def _dilated(mask: Array, width: int) -> Array:
    return cv2.dilate(mask, np.ones((width, width), np.uint8))
