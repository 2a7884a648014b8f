"""The one loader: any ordinary image file in, upright sRGB without metadata out."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from models.arrays import Pixels
from pipeline import lazy
from pipeline.core.limits import MAX_IMAGE_BYTES, MAX_PHOTOS, MAX_PIXELS
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.images.code_points import note_code_points
from pipeline.images.colour import is_srgb, on_ground, to_srgb
from pipeline.images.kinds import PDF_START, is_page, refuse_raw, unreadable
from pipeline.system.disk import open_input

FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF")
LOSSY = ("JPEG", "MPO", "AVIF", "HEIF")
LOSSLESS_PIXELS = 30_000_000  # a larger opaque image is kept as a fine JPEG, a fifth of the size
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
JPEG_END = b"\xff\xd9"
JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
HEAD_BYTES = 16_384  # of a file, in which it states its kind and its colours

register_heif_opener(thumbnails=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below a 108 MP photo


def load_pixels(path: Path, alpha: bool = False, longest: int | None = None) -> Pixels:
    """RGB, or with `alpha` RGBA. `longest` shrinks a larger image to that many pixels along its longer side."""
    with open_input(path) as file, _reading(file, path) as image:
        return _pixels(_shrink(_normalise(image), longest), alpha)


def load_photo(path: Path) -> Photo:
    """The one image in a file."""
    with open_input(path) as file:
        return _only_page(file, _name(path), path)


def photo_from_bytes(data: bytes, name: str) -> Photo:
    """As `load_photo`, of a file's contents."""
    return _only_page(io.BytesIO(data), name, name)


def load_pages(path: Path) -> Iterator[Photo]:
    """Each page of a TIFF or a PDF, or the one image in any other file."""
    with open_input(path) as file, _pages(file, path) as pages:
        for number, load in enumerate(pages, 1):
            yield load(f"{_name(path)}, page {number}" if len(pages) > 1 else _name(path))


def photo_from_pixels(pixels: Pixels, name: str, lossy: bool = False, profile: bytes = b"") -> Photo:
    """`pixels` are RGB or RGBA, in sRGB unless an ICC `profile` says otherwise."""
    _check_size(pixels.shape[1], pixels.shape[0], name)
    image = Image.fromarray(pixels)
    image.info["icc_profile"] = profile
    return _compress(to_srgb(image), name, lossy)


def decode(photo: Photo, alpha: bool = False, longest: int | None = None) -> Pixels:
    """As `load_pixels`, from a photo in memory. A small `longest` makes it several times faster."""
    with _reading(io.BytesIO(photo.data), photo.name) as image:
        # OpenCV takes half the time, but would not notice a JPEG that is cut short.
        if image.format == "JPEG" and photo.data.endswith(JPEG_END) and longest is None and not alpha:
            flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
            if (pixels := cv2.imdecode(np.frombuffer(photo.data, np.uint8), flags)) is not None:
                return pixels
        return _pixels(_shrink(image, longest), alpha)


def with_alpha(pixels: Pixels, alpha: Pixels) -> Pixels:
    return cv2.insertChannel(alpha, cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), 3)


def stored_size(data: bytes, name: str) -> tuple[int, int]:
    """Width and height of a compressed image, from its header alone."""
    with _reading(io.BytesIO(data), name) as image:
        return image.size


def stated_pixels(path: Path) -> int:
    """Of a file's first image, by its header. 0 where only loading it will tell, as of a PDF, a pipe or a bad file."""
    with suppress(InputError, OSError):
        if path.is_file():
            with open_input(path) as file, _reading(file, path) as image:
                return image.width * image.height
    return 0


def _name(path: Path) -> str:
    """A name that is not valid Unicode could be neither shown nor saved."""
    return path.name.encode(errors="replace").decode()


def _only_page(file: BinaryIO, name: str, source: Path | str) -> Photo:
    with _pages(file, source) as pages:
        if len(pages) > 1:
            raise InputError(f"{source} has {len(pages)} pages, and one is needed here. Save that page by itself.")
        return pages[0](name)


@contextmanager
def _pages(file: BinaryIO, source: Path | str) -> Iterator[list[Callable[[str], Photo]]]:
    """For each page, a function that decodes it under a name."""
    if PDF_START.match(file.read(HEAD_BYTES)):

        def render(index: int, name: str) -> Photo:
            return _compress(lazy.render_page(file, source, index), name, lossy=True)

        yield [partial(render, index) for index in range(_checked_count(lazy.count_pages(file, source), source))]
    else:
        with _reading(file, source) as image:
            yield [partial(_photo, image, file, frame) for frame in _page_frames(image, source)]


def _page_frames(image: Image.Image, source: Path | str) -> list[int]:
    """In formats other than TIFF, further frames are an animation, a burst or a depth map."""
    if image.format != "TIFF":
        return [image.tell()]
    frames = []
    for frame in range(_checked_count(getattr(image, "n_frames", 1), source)):
        image.seek(frame)
        frames += [frame] if is_page(image) else []
    return frames or [0]


def _checked_count(pages: int, source: Path | str) -> int:
    if not 0 < pages <= MAX_PHOTOS:
        raise InputError(f"{source} has {pages:,} pages. Choose a scan of 1 to {MAX_PHOTOS:,}.")
    return pages


def _photo(image: Image.Image, file: BinaryIO, frame: int, name: str) -> Photo:
    if image.format == "TIFF":
        image.seek(frame)
        _check_size(*image.size, name)
        image.info["icc_profile"] = image.getexif().get(ExifTags.Base.InterColorProfile)  # not an earlier page's
    elif image.format in ("JPEG", "MPO") and is_srgb(image) and _transpose(image) is None:
        size = image.size
        image.draft(None, (1, 1))  # the cheapest decoding that still notices a damaged file
        image.load()
        file.seek(0)
        return Photo(name, size, _bare_jpeg(file.read()))
    return _compress(_normalise(image), name, lossy=image.format in LOSSY)


@contextmanager
def _reading(file: BinaryIO, name: Path | str) -> Iterator[Image.Image]:
    """The image with only its header read. Whatever goes wrong in decoding it becomes a sentence."""
    if file.seek(0, io.SEEK_END) > MAX_IMAGE_BYTES:
        raise InputError(f"{name} is larger than {MAX_IMAGE_BYTES / 1e9:.0f} GB. Save it as a JPEG, and choose that.")
    file.seek(0)
    head = file.read(HEAD_BYTES)
    try:
        image = Image.open(file, formats=FORMATS)
        refuse_raw(image, head, name)
        note_code_points(image, head)
        _check_size(*image.size, name)
        yield image
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except Exception as error:  # each of Pillow's decoders has exceptions of its own
        raise unreadable(head, name, recognised=not isinstance(error, UnidentifiedImageError)) from error


def _check_size(width: int, height: int, name: Path | str) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: Path | str) -> InputError:
    return InputError(f"{name} has more than {MAX_PIXELS // 1_000_000} megapixels. Shrink it, or cut it into parts.")


def _transpose(image: Image.Image) -> Image.Transpose | None:
    try:
        return UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, struct.error):  # damaged EXIF does not spoil the pixels
        return None


def _normalise(image: Image.Image) -> Image.Image:
    image.load()  # first, because some formats turn themselves upright as they load
    transpose = _transpose(image)
    return to_srgb(image) if transpose is None else to_srgb(image).transpose(transpose)


def _shrink(image: Image.Image, longest: int | None) -> Image.Image:
    if longest is None or max(image.size) <= longest:
        return image
    width, height = (max(1, round(side * longest / max(image.size))) for side in image.size)
    drafted = image.draft(None, (width, height))
    return image.resize((width, height), Image.Resampling.BICUBIC, drafted[1] if drafted else None, reducing_gap=2)


def _pixels(image: Image.Image, alpha: bool) -> Pixels:
    mode = "RGBA" if alpha else "RGB"
    if image.mode != mode:
        image = on_ground(image) if image.mode == "RGBA" else image.convert(mode)
    return np.array(image)


def _compress(image: Image.Image, name: str, lossy: bool) -> Photo:
    image.info = {}
    data = io.BytesIO()
    large = image.width * image.height > LOSSLESS_PIXELS
    if image.mode == "RGB" and (lossy or large) and max(image.size) <= 65_500:  # JPEG's longest side
        image.save(data, "JPEG", quality=95, subsampling=0)
    else:
        image.save(data, "PNG", compress_level=1)
    return Photo(name, image.size, data.getvalue())


def _bare_jpeg(data: bytes) -> bytes:
    """The same pixels, without metadata and without a motion photo's video, in place of a lossy second encoding."""
    kept = []
    position = 0
    while marker := JPEG_MARKER.search(data, position):
        start = marker.start()
        kind = data[marker.end() - 1]
        kept.append(data[position:start])
        if kind == 0xD9:  # the end of the image
            break
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        is_metadata = 0xE0 <= kind <= 0xEF or kind == 0xFE
        if not is_metadata or data.startswith((b"JFIF\0", b"Adobe"), start + 4):  # these two name the colour coding
            kept.append(data[start:position])
    else:
        kept.append(data[position:])
    return b"".join([*kept, JPEG_END])
