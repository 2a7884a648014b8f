"""A whole puzzle with no columns: courses of six-sided pieces, each course set off from the last by half a piece."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from models.arrays import Array, Points
from models.scenes.cuts import CutStyle, tabbed_lines

STYLE = CutStyle(variety=1.1, alternate=0)
TAB_SIZE = 0.68  # per that of a grid cut
WANDER = 0.04  # of the corners

Node = tuple[int, int]  # a line between two courses, and half pieces along it


def cut_honeycomb(rng: Generator, rows: int, cols: int, width: float, zigzag: float) -> list[Points]:
    """`rows * cols` outlines, course by course, in a picture that is `rows` high."""
    last = 2 * cols + 1
    line, step = np.indices((rows + 1, last + 1))
    nodes = step * width / last + 1j * line
    nodes[1:-1] += 1j * zigzag * (-1) ** (line + step)[1:-1]
    nodes[1:-1, 1:-1] += rng.normal(0, WANDER, (rows - 1, last - 1, 2)) @ np.array([1, 1j])

    @cache
    def side(start: Node, end: Node) -> Array:
        if start > end:
            return side(end, start)[::-1]
        ends = np.array([nodes[start], nodes[end]])
        is_frame = start[0] == end[0] in (0, rows) or start[1] == end[1] in (0, last)
        return np.linspace(ends[0], ends[1], 50) if is_frame else tabbed_lines(rng, ends[None], STYLE, TAB_SIZE)[0, 0]

    outlines = []
    for row in range(rows):
        # The odd half piece goes to one end of the course, and to the other end of the next.
        joints = [0, *range(2 + row % 2, last - 1, 2), last]
        for left, right in pairwise(joints):
            top = [(row, at) for at in range(left, right + 1)]
            walk = [*top, *((row + 1, at) for _, at in reversed(top)), top[0]]
            ring = np.concatenate([side(start, end)[:-1] for start, end in pairwise(walk)])
            outlines.append(np.column_stack([ring.real, ring.imag]))
    return outlines
