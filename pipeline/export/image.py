"""The solved puzzle, and the photos with their boxes, as image files. Their only metadata is Jigsight's mark."""

import math
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from pipeline import lazy
from pipeline.errors import InputError
from pipeline.export.kinds import MARK
from pipeline.export.shown import as_shown
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, render_board
from pipeline.system.disk import replacing

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
LEGIBLE_CELL_PX = 96  # smaller pieces are enlarged to make room for overlays
SHEET_PX = 6000  # along a contact sheet of several photos
JPEG_LONGEST_PX = 65_500


def image_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path} names no kind of image that Jigsight writes. End the name with .png or .jpg.")
    return FORMATS[path.suffix.lower()]


def export_image(puzzle: Puzzle, path: Path, overlays: bool = False) -> None:
    """The board at the photos' resolution. Empty cells show the picture faintly, or are clear or white."""
    puzzle = as_shown(puzzle)
    image = Image.fromarray(render_board(puzzle, faint_picture=not puzzle.no_spoilers))
    if overlays:
        _, top, _, bottom = board_extent(puzzle)
        factor = min(LEGIBLE_CELL_PX * (bottom - top) / image.height, 2 * SHEET_PX / max(image.size))
        if factor > 1:
            image = image.resize((round(image.width * factor), round(image.height * factor)))
        lazy.mark_board(image, puzzle, dials=True)
    save_image(image, path)


def export_boxes(puzzle: Puzzle, path: Path) -> None:
    """The photo with a numbered box round each piece; several photos side by side, in their order."""
    count = len(puzzle.photos)
    if count == 1:
        save_image(lazy.marked_photo(puzzle, 0, None, boxes=True), path)
        return
    cols = math.ceil(math.sqrt(count))
    longest = min(SHEET_PX // cols, max(max(photo.size) for photo in puzzle.photos))
    images = [lazy.marked_photo(puzzle, index, longest, boxes=True) for index in range(count)]
    width, height = (max(image.size[axis] for image in images) + longest // 50 for axis in (0, 1))
    sheet = Image.new("RGB", (cols * width, math.ceil(count / cols) * height), lazy.INK)
    for index, image in enumerate(images):
        row, col = divmod(index, cols)
        sheet.paste(image, (col * width + (width - image.width) // 2, row * height + (height - image.height) // 2))
    save_image(sheet, path)


def on_paper(image: Image.Image) -> Image.Image:
    if image.mode == "RGB":
        return image
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def save_image(image: Image.Image, path: Path) -> None:
    if (kind := image_format(path)) == "JPEG":
        image = on_paper(image)
        image.thumbnail((JPEG_LONGEST_PX, JPEG_LONGEST_PX))
    png_text = PngInfo()
    png_text.add_text("comment", MARK)
    with replacing(path) as file:
        # PNG's default effort takes four times as long on photos, for a file a tenth smaller.
        image.save(file, kind, quality=92, subsampling=0, compress_level=1, comment=MARK, pnginfo=png_text)
