"""One box for one thing."""

import cv2
import numpy as np

from models.arrays import Array


def distinct(boxes: Array, most_overlap: float) -> Array:
    """Of (count, 5) corners and scores, those that no better one overlaps by more than this share, best first."""
    rectangles = np.column_stack([boxes[:, :2], boxes[:, 2:4] - boxes[:, :2]])
    return boxes[np.array(cv2.dnn.NMSBoxes(rectangles.tolist(), boxes[:, 4].tolist(), 0, most_overlap), int)]
