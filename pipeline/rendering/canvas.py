"""Pieces and built work painted into one image, with the cuts between them closed."""

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.geometry.rim import colours_at, rim_places, signed_depth
from pipeline.piece import Piece
from pipeline.rendering.light import DARK, INSET, Shading

FRINGE = 0.026  # cells: a piece's outermost band shows table and cardboard, and is painted over from within
TINTED_FRINGE = 0.06  # a camera keeps colour more coarsely than brightness, so the table's tint reaches further
WIDEST_CUT = 0.09  # cells; a narrower opening between two pieces is closed
REACH = 0.2  # cells beyond its outline that a piece can fill
CUT_WIDTH = 0.014  # cells, of the line drawn along a cut
CUT_SHADE = 0.4  # how much it darkens
FAR = -128  # depth outside every piece; a depth is an int8, with `DEPTH_STEPS` to the cell
DEPTH_STEPS = 400
BUILT = 1  # the depth of built work, whose edge is known less exactly than that of a piece beside it
FEWEST_TOUCHING = 32  # points of rim, to compare the light by


class Canvas:
    """Each pixel goes to the piece that it lies deepest in, or least far outside: so cuts close halfway."""

    def __init__(self, width: int, height: int, cell_px: float) -> None:
        self.cell_px = cell_px
        self.pixels = np.zeros((height, width, 4), np.uint8)
        self.deepest = np.full((height, width), FAR, np.int8)
        self.second = self.deepest.copy()

    def lay(self, built: Pixels, card: Array, window: tuple[slice, slice]) -> None:
        """Built work, where there is none yet, in the light of any that it overlaps. It comes before the pieces."""
        pixels = self.pixels[window]
        deepest = self.deepest[window]
        both = (card & (deepest == BUILT))[::4, ::4]
        if both.sum() >= FEWEST_TOUCHING:
            gain = _ratio(pixels[::4, ::4][both], built[::4, ::4][both])
            built = cv2.multiply(built, np.array([*gain, 0.0]))
        free = card & (deepest != BUILT)
        np.copyto(pixels[..., :3], built, where=free[..., None])
        deepest[free] = BUILT

    def edge_built(self) -> None:
        """After the last `lay`. Beyond its edge built work has no colour to give, but it counts in closing a cut."""
        outside = self.deepest != BUILT
        steps = cv2.distanceTransform(outside.view(np.uint8), cv2.DIST_L2, 3)
        steps *= -DEPTH_STEPS / self.cell_px
        np.copyto(self.second, steps.clip(FAR, 0, out=steps), "unsafe", where=outside)

    def gain_to_built(self, pieces: list[Piece], poses: list[Array], gains: list[Array]) -> Array:
        """(3,) by which these pieces, after their own gains, match the built work that they touch."""
        own = []
        built = []
        last = np.array(self.deepest.shape[::-1]) - 1
        places = rim_places(pieces, np.array([INSET, -2 * INSET]))
        for piece, pose, gain, rim in zip(pieces, poses, gains, places, strict=True):
            across = (rim[:, :, 1] + piece.origin) @ pose[:, :2].T + pose[:, 2]
            x, y = np.moveaxis(across.round().astype(int).clip(0, last), -1, 0)
            touching = self.deepest[y, x] == BUILT
            own.append(colours_at(piece.crop, rim[:, :, 0])[touching] * gain)
            built.append(self.pixels[y, x][touching])
        return _ratio(np.vstack(built), np.vstack(own)) if sum(map(len, own)) >= FEWEST_TOUCHING else np.ones(3)

    def paint(self, piece: Piece, pose: Array, shading: Shading | None) -> None:
        """With no shading it is a digital tile, whose pixels are kept as they are."""
        outline = piece.outline @ pose[:, :2].T + pose[:, 2]
        reach = (REACH * self.cell_px if shading else 0) + 1
        # The whole piece is worked on, or it would keep its fringe where the canvas cuts it off.
        start = np.floor(outline.min(axis=0) - reach).astype(int)
        end = (outline.max(axis=0) + reach + 1).astype(int)
        size = int(end[0] - start[0]), int(end[1] - start[1])
        pose = np.c_[pose[:, :2], pose[:, 2] - start]
        colours = _warp(piece, pose, size)
        depth = signed_depth(colours[..., 3] > 127)
        if shading:
            colours = _without_fringe(colours, depth, self.cell_px)
            colours = cv2.multiply(colours, shading.field(pose, size, self.cell_px), dtype=cv2.CV_8U)
        steps = np.clip(np.ceil(depth * (DEPTH_STEPS / self.cell_px)), FAR, 127).astype(np.int8)

        low = start.clip(0, self.deepest.shape[::-1])
        high = end.clip(0, self.deepest.shape[::-1])
        window, own = (np.s_[y0:y1, x0:x1] for (x0, y0), (x1, y1) in ((low, high), (low - start, high - start)))
        colours = colours[own]
        steps = steps[own]
        deepest = self.deepest[window]
        second = self.second[window]
        np.copyto(self.pixels[window].view(np.uint32)[..., 0], colours.view(np.uint32)[..., 0], where=steps > deepest)
        np.maximum(second, np.minimum(deepest, steps), out=second)
        np.maximum(deepest, steps, out=deepest)

    def finish(self, solid: Array | None) -> Pixels:
        """`solid` is true where there must be card, whatever the outlines say. Digital tiles have none, nor cuts."""
        line = 2 * max(CUT_WIDTH, 1 / self.cell_px) * DEPTH_STEPS
        for top in range(0, len(self.pixels), 256):  # in bands, to keep the floats small
            pixels = self.pixels[top : top + 256]
            deepest, second = (depths[top : top + 256].astype(np.float32) for depths in (self.deepest, self.second))
            shown = deepest > 0
            if solid is not None:
                shown |= (deepest + second > -WIDEST_CUT * DEPTH_STEPS) | (solid[top : top + 256] & (deepest > FAR))
                apart = np.abs(deepest - second)
                on_cut = (apart < line) & (np.abs(second) < 127)
                shade = 1 - CUT_SHADE * (1 - apart[on_cut] / line)
                pixels[on_cut] = pixels[on_cut] * shade[:, None]
            pixels[..., 3] = 255
            pixels[~shown] = 0
        return self.pixels


def _ratio(wanted: Array, seen: Array) -> Array:
    return np.median((wanted[:, :3] + DARK) / (seen[:, :3] + DARK), axis=0)


def _warp(piece: Piece, pose: Array, size: tuple[int, int]) -> Pixels:
    crop = piece.crop
    scale = abs(np.linalg.det(pose[:, :2])) ** 0.5
    steps = np.ones(2)
    if scale < 0.7:  # warping alone would alias
        crop = cv2.resize(crop, [max(1, round(n * scale)) for n in crop.shape[1::-1]], interpolation=cv2.INTER_AREA)
        steps = np.divide(piece.crop.shape[1::-1], crop.shape[1::-1])
    from_crop = np.c_[pose[:, :2] * steps, pose[:, :2] @ (piece.origin + (steps - 1) / 2) + pose[:, 2]]
    return cv2.warpAffine(crop, from_crop, size)


def _without_fringe(face: Pixels, depth: Array, cell_px: float) -> Pixels:
    """The brightness of the rim, and the tint of a wider one, come from further in."""
    blur = (round(FRINGE * cell_px) | 1,) * 2
    luma, tint = (
        cv2.cvtColor(_spread(face, depth > fringe * cell_px, blur), cv2.COLOR_RGB2YCrCb)
        for fringe in (FRINGE, TINTED_FRINGE)
    )
    # Where the brightness differs the picture has changed colour too, and the tint from further in would be wrong.
    alike = cv2.absdiff(luma, tint)[..., 0] < 30
    np.copyto(luma[..., 1:], tint[..., 1:], where=alike[..., None])
    return cv2.cvtColor(cv2.cvtColor(luma, cv2.COLOR_YCrCb2RGB), cv2.COLOR_RGB2RGBA)


def _spread(pixels: Pixels, kept: Array, blur: tuple[int, ...]) -> Pixels:
    """Every other pixel takes the colour of the nearest kept one, blurred so that it makes no streaks."""
    if not kept.any():
        return pixels
    _, nearest = cv2.distanceTransformWithLabels((~kept).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    spread = pixels.view(np.uint32)[kept].take(np.asarray(nearest, np.int32) - 1, axis=0).view(np.uint8)
    return cv2.copyTo(pixels, kept.view(np.uint8), cv2.blur(spread, blur))
