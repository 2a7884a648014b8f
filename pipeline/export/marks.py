"""Numbers, rotation dials and outlines drawn on the board and on the photos."""

import math
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from models.arrays import Array, Pixels, Points
from pipeline.core.layout import Site
from pipeline.export.fonts import own_font
from pipeline.export.regions import Rect, Region, place_labels, regions_in
from pipeline.export.shown import short_way
from pipeline.images import decode
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent

Colour = tuple[int, int, int]

INK = 23, 30, 48
WHITE = 255, 255, 255
AMBER = 255, 196, 61
GREEN = 46, 230, 130
SKY = 110, 200, 255
JOINED = 196, 181, 253
UNREAD = 255, 138, 101
SUPERSAMPLING = 3  # signs are drawn this much larger and then shrunk, since Pillow does not smooth edges
SUBPIXEL_BITS = 4  # of the fixed-point coordinates that OpenCV draws with
JOINED_TINT = 0.25  # share of the colour inside joined work
REGION_LINE = 1 / 900  # share of the image's longer side
REGION_LABEL = 1 / 45  # likewise
STRIPE_PITCH = 1 / 90  # likewise


def mark_board(image: Image.Image, puzzle: Puzzle, dials: bool) -> None:
    """Number each piece on the rendered board that is not built in. A doubtful one is amber, with a question mark."""
    board = puzzle.board
    left, top, _, bottom = board_extent(puzzle)
    cell = image.height / (bottom - top)
    room = cell * min(1, puzzle.layout.cell_aspect)
    for piece_id, placed in puzzle.placements.items():
        if piece_id in board.laid and not placed.island and placed.cell in puzzle.constraints.filled:
            continue
        x = (placed.pose.x - left) * cell
        y = (placed.pose.y - top) * cell
        text, colour = (f"{piece_id}", WHITE) if board.is_sure(piece_id) else (f"{piece_id}?", AMBER)
        if dials:
            _stamp(image, _dial(short_way(placed.pose.rotation), 0.5 * room), x, y + 0.12 * room)
            _stamp(image, _label(text, 0.2 * room, colour), x, y - 0.26 * room)
        else:
            _stamp(image, _label(text, 0.33 * room, colour), x, y)


def mark_found(image: Image.Image, project: Puzzle, found: Puzzle, sites: dict[int, Site]) -> None:
    """On the project's rendered board, put the found pieces at those sites, each ringed and numbered."""
    left, top, _, bottom = board_extent(project)
    cell = image.height / (bottom - top)
    radius = max(0.95 * cell * max(1, project.layout.cell_aspect), max(image.size) / 40)  # no speck on a large board
    line = max(3, round(radius / 14))
    draw = ImageDraw.Draw(image)
    middles = {}
    for piece_id, site in sites.items():
        piece = found.by_id[piece_id]
        pose = (project if project.layout.has_cells else found).layout.affine(piece, site._replace(island=0))
        pose[:, 2] += np.subtract(project.layout.offset(site.island), (left, top))
        pose *= cell
        middles[piece_id] = pose @ (*found.layout.centre(piece), 1)
        pose[:, 2] += pose[:, :2] @ piece.origin
        face = Image.fromarray(cv2.warpAffine(piece.crop, pose, image.size))
        image.paste(face, mask=face)
    for piece_id, (x, y) in middles.items():
        sure = found.is_sure_in_picture(piece_id)
        for colour, rim in ((INK, 2), (GREEN if sure else AMBER, 0)):
            draw.circle((x, y), radius + rim, outline=colour, width=line + 2 * rim)
        label = _label(f"{piece_id}" if sure else f"{piece_id}?", 0.4 * radius, WHITE if sure else AMBER)
        _stamp(
            image,
            label,
            min(max(x, radius / 2), image.width - radius / 2),
            y + (radius if y < 1.2 * radius else -radius),
        )


def marked_photo(
    puzzle: Puzzle, index: int, longest: int | None, boxes: bool, label_px: float | None = None
) -> Image.Image:
    """A photo with each piece numbered, and either boxed or outlined; joined work and unread card are marked."""
    photo = puzzle.photos[index]
    pieces = [piece for piece in puzzle.pieces if piece.photo == index]
    pixels = decode(photo, longest=longest)
    if longest and max(pixels.shape) < longest:  # numbers need the pixels even where the photo does not
        pixels = cv2.resize(pixels, None, fx=longest / max(photo.size), fy=longest / max(photo.size))
    scale = pixels.shape[1] / photo.size[0]
    size = scale * float(np.median([piece.size for piece in pieces] or [0]))
    regions = regions_in(puzzle, index)
    for region in regions:
        _draw_region(pixels, region, scale)
    lines = [scale * (_box_line(piece) if boxes else piece.outline) for piece in pieces]
    _draw_rings(pixels, lines, GREEN if boxes else WHITE, min(size / 60, max(pixels.shape) / 500))
    image = Image.fromarray(pixels)
    _label_regions(image, regions, scale, label_px or max(14, round(REGION_LABEL * max(image.size))))
    height = min(max(0.32 * size, min(0.6 * size, max(image.size) / 75)), max(max(image.size) / 36, size / 6))
    for piece in pieces:
        _stamp(
            image, _label(str(piece.id), label_px or height, WHITE), *np.multiply(puzzle.layout.centre(piece), scale)
        )
    return image


def _draw_region(pixels: Pixels, region: Region, scale: float) -> None:
    """Joined work has a thick edge and a tint, and unread card has stripes, so they differ in grey too."""
    rings = [scale * ring for ring in region.outlines]
    longest = max(pixels.shape)
    left, top, right, bottom = (max(0, math.floor(scale * edge)) for edge in region.box)
    part = pixels[top : bottom + 1, left : right + 1]
    if not part.size:
        return
    mask = np.zeros(part.shape[:2], np.uint8)
    cv2.fillPoly(mask, [_fixed_point(ring - (left, top)) for ring in rings], 1, shift=SUBPIXEL_BITS)
    inside = mask.view(bool)
    line_px = max(1, REGION_LINE * longest)
    if region.joined:
        tint = np.round((1 - JOINED_TINT) * np.arange(256)[:, None] + JOINED_TINT * np.array(JOINED)).astype(np.uint8)
        np.copyto(part, cv2.LUT(part, tint[None]), where=inside[..., None])
        _draw_rings(pixels, rings, JOINED, 3 * line_px)
    else:
        pitch = max(8, round(STRIPE_PITCH * longest))
        rows, cols = (np.arange(length, dtype=np.int32) for length in part.shape[:2])
        phase = (rows[:, None] + cols) % pitch
        part[inside & (phase < pitch / 4)] = INK
        part[inside & (phase < pitch / 6)] = UNREAD
        _draw_rings(pixels, rings, UNREAD, line_px)


def _label_regions(image: Image.Image, regions: list[Region], scale: float, height: float) -> None:
    def width_of(text: str) -> float:
        return _label(text, height, WHITE).width / SUPERSAMPLING

    for label in place_labels(regions, scale, Rect(0, 0, *image.size), height, cache(width_of)):
        _stamp(image, _label(label.text, height, JOINED if label.region.joined else UNREAD), *label.center)


def _draw_rings(pixels: Pixels, rings: list[Points], colour: Colour, line_px: float) -> None:
    """With a dark rim, which shows on any ground."""
    lines = [_fixed_point(ring) for ring in rings]
    width = max(1, round(line_px))
    for ink, thickness in ((INK, width + 2), (colour, width)):
        cv2.polylines(pixels, lines, True, ink, thickness, cv2.LINE_AA, shift=SUBPIXEL_BITS)


def _fixed_point(points: Points) -> Array:
    return np.round(points * 2**SUBPIXEL_BITS).astype(np.int32)


def _box_line(piece: Piece) -> Points:
    x0, y0, x1, y1 = piece.box
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def _stamp(image: Image.Image, sign: Image.Image, x: float, y: float) -> None:
    sign = sign.reduce(SUPERSAMPLING)
    at = round(x - sign.width / 2), round(y - sign.height / 2)
    image.alpha_composite(sign, at) if image.mode == "RGBA" else image.paste(sign, at, sign)


def _label(text: str, height: float, colour: Colour) -> Image.Image:
    height = SUPERSAMPLING * max(10, round(height))
    font = _font(round(0.68 * height))
    sign = Image.new("RGBA", (max(height, round(font.getlength(text) + 0.45 * height)), height))
    draw = ImageDraw.Draw(sign)
    draw.rounded_rectangle((0, 0, sign.width - 1, height - 1), height // 2 - 1, colour, INK, height // 18)
    draw.text((sign.width / 2, height / 2), text, INK, font, anchor="mm")
    return sign


def _dial(degrees: int, size: float) -> Image.Image:
    """An arc from the top, as long as the turn to make, with its degrees inside."""
    size = SUPERSAMPLING * max(24, round(size))
    sign = Image.new("RGBA", (size, size))
    draw = ImageDraw.Draw(sign)
    draw.ellipse((0, 0, size - 1, size - 1), (*INK, 225))
    if degrees:
        head = 0.1 * size
        width = round(size / 20)
        colour = GREEN if degrees > 0 else SKY
        inset = head - width / 2
        draw.arc((inset, inset, size - inset, size - inset), min(degrees, 0) - 90, max(degrees, 0) - 90, colour, width)
        outward = complex(math.sin(math.radians(degrees)), -math.cos(math.radians(degrees)))
        tip = size / 2 * (1 + 1j) + outward * (size / 2 - head)
        onward = outward * (1j if degrees > 0 else -1j)
        arrow = [tip + head * onward * corner for corner in (0.9, -0.5 + 0.8j, -0.5 - 0.8j)]
        draw.polygon([(point.real, point.imag) for point in arrow], colour)
    draw.text((size / 2, size / 2), f"{abs(degrees)}°", WHITE, _font(round(0.23 * size)), anchor="mm")
    return sign


@lru_cache(maxsize=16)
def _font(pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(own_font(bold=True), pixels)
