"""Where the puzzle's picture lies in a photo of a lid or poster, and that picture made flat."""

import cv2
import numpy as np

from models.arrays import Pixels
from pipeline.puzzle import Corners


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
