"""Where the puzzle's picture lies in a photo of a lid or poster, and that picture made flat."""

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.geometry.warps import SQUARE
from pipeline.hints import Corners
from pipeline.matching.lid.frames import find_frames
from pipeline.matching.lid.lines import find_lines
from pipeline.matching.settings import MATCHING


def picture_candidates(pixels: Pixels) -> list[Corners]:
    """Guesses of where the picture lies, best first. One of them is always the whole image."""
    height, width = pixels.shape[:2]
    scale = min(1, MATCHING.line_search_px / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    frames, scores = find_frames(find_lines(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)), size)
    frames = (_as_shown(frames) / size + 0.5) * (width, height)
    whole = whole_image(pixels)
    ranked = [(MATCHING.whole_image_score, whole)]
    if (within := _within_bands(pixels)) != whole:
        ranked.append((np.inf, within))
    # Even a thin margin is a good part of a cell in a large puzzle.
    left = (scores > MATCHING.least_frame_score) & (_apart(frames, np.array(whole)) > MATCHING.same_frame / 8)
    while left.any() and len(ranked) < MATCHING.frame_guesses:
        best = np.flatnonzero(left)[scores[left].argmax()]
        ranked.append((scores[best], tuple((x, y) for x, y in frames[best].tolist())))
        left &= _apart(frames, frames[best]) > MATCHING.same_frame
    return [corners for _, corners in sorted(ranked, reverse=True)]


def true_aspect(corners: Corners, image_size: tuple[int, int]) -> float:
    """Width over height of the rectangle that a camera saw as `corners`, in an image of (width, height).

    The focal length is the one that makes its angles right, held near a phone's where the corners cannot tell.
    """
    seen = (np.array(corners) - np.divide(image_size, 2)) / max(image_size)
    warp = cv2.getPerspectiveTransform(SQUARE, seen.astype(np.float32))
    log_zooms = np.linspace(-1.2, 1.8, 121)
    lenses = np.stack(
        [np.ones_like(log_zooms), np.ones_like(log_zooms), MATCHING.focal_length * np.exp(log_zooms)], axis=1
    )
    across = warp[:, 0] * lenses
    down = warp[:, 1] * lenses
    width = np.linalg.norm(across, axis=1)
    height = np.linalg.norm(down, axis=1)
    askew = (across * down).sum(axis=1) / (width * height)
    best = np.argmin((askew / MATCHING.skew_spread) ** 2 + (log_zooms / MATCHING.focal_spread) ** 2)
    return float(width[best] / height[best])


def flatten_picture(pixels: Pixels, corners: Corners, size: tuple[int, int]) -> Pixels:
    """The picture between `corners` as a rectangle of `size` (width, height).

    Corners are measured from the image's outer edge, so (0, 0) to (width, height) is all of it. Beyond that
    edge the outermost pixels repeat.
    """
    quad = np.array(corners, np.float32)
    top, right, bottom, left = np.linalg.norm(quad - np.roll(quad, -1, axis=0), axis=1)
    # Warping only interpolates, so warp at about the source's resolution and then average down.
    width = size[0] * int(np.clip(np.ceil(max(top, bottom) / size[0] - 0.1), 1, pixels.shape[1] // size[0] + 2))
    height = size[1] * int(np.clip(np.ceil(max(left, right) / size[1] - 0.1), 1, pixels.shape[0] // size[1] + 2))
    frame = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(quad - 0.5, frame - 0.5)
    flat = cv2.warpPerspective(pixels, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(flat, size, interpolation=cv2.INTER_AREA)


def whole_image(pixels: Pixels) -> Corners:
    height, width = pixels.shape[:2]
    return (0.0, 0.0), (float(width), 0.0), (float(width), float(height)), (0.0, float(height))


def _within_bands(pixels: Pixels) -> Corners:
    """Less any plain bands along two opposite edges, as a shop's page adds to fill its own shape."""
    bounds = []
    for lines in (pixels[::8].swapaxes(0, 1), pixels[:, ::8]):
        off = np.abs(lines.astype(np.int16) - lines[0, 0]).max(axis=2)
        printed = np.flatnonzero(np.quantile(off, 0.98, axis=1) > MATCHING.band_noise)
        first, last = (int(printed[0]), int(printed[-1]) + 1) if len(printed) else (0, len(lines))
        # A band ends all at once, whereas a plain sky gives way to one roof or tree.
        sharp = all(
            np.mean(off[np.clip(at, 0, len(off) - 1)] > MATCHING.band_noise) > 0.5 for at in (first + 8, last - 9)
        )
        bounds.append((first, last) if first and last < len(lines) and sharp else (0, len(lines)))
    (left, right), (top, bottom) = np.array(bounds, float).tolist()
    return (left, top), (right, top), (right, bottom), (left, bottom)


def _as_shown(frames: Array) -> Array:
    """Each ring of corners clockwise, starting with the side that runs most nearly to the right."""
    offsets = (frames - frames.mean(axis=1, keepdims=True)) @ np.array([1, 1j])
    rings = np.take_along_axis(frames, np.angle(offsets).argsort(axis=1)[..., None], axis=1)
    top = np.abs(np.angle((np.roll(rings, -1, axis=1) - rings) @ np.array([1, 1j]))).argmin(axis=1)
    return np.take_along_axis(rings, ((top[:, None] + np.arange(4)) % 4)[..., None], axis=1)


def _apart(frames: Array, frame: Array) -> Array:
    return np.linalg.norm(frames - frame, axis=2).max(axis=1) / np.linalg.norm(frame[2] - frame[0])
