"""The pages of a PDF, as sharp as the scans on them."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any, BinaryIO

import pypdfium2 as pdfium
from PIL import Image

from pipeline.core.limits import MAX_PIXELS
from pipeline.errors import InputError

DRAWN_PX = 3500  # along a page with no scan on it: A4 at 300 dpi
LEAST_SCAN = 0.2  # share of the page that images must cover to set its resolution; a logo does not

_PDFIUM = RLock()  # no two threads may be in it at once, even with different documents


def count_pages(file: BinaryIO, name: Path | str) -> int:
    with _document(file, name) as document:
        return len(document)


def render_page(file: BinaryIO, name: Path | str, index: int) -> Image.Image:
    with _document(file, name) as document, closing(document[index]) as page:
        width, height = page.get_size()
        scale = min(_scan_scale(page) or DRAWN_PX / max(width, height), 0.99 * math.sqrt(MAX_PIXELS / width / height))
        with closing(page.render(scale * (1 - 1e-6))) as bitmap:  # its size is rounded up
            return bitmap.to_pil().convert("RGB")


@contextmanager
def _document(file: BinaryIO, name: Path | str) -> Iterator[Any]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file)) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is locked by a password. Save a copy without one, and choose that.") from error
        raise InputError(f"{name} is cut short or damaged. Scan it or download it again.") from error


def _scan_scale(page: Any) -> float | None:
    """Pixels to a point, in the page's images. A scanner may store a page as many strips."""
    pixels = points = 0.0
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        area = 1.0
        holder = image
        while holder is not None:  # each form round it may scale it
            a, b, c, d, _, _ = holder.get_matrix().get()
            area = area * abs(a * d - b * c)
            holder = holder.container
        pixels = pixels + math.prod(image.get_px_size())
        points = points + area
    return math.sqrt(pixels / points) if points > LEAST_SCAN * math.prod(page.get_size()) else None
