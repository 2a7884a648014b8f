"""From whatever colours a file stores to 8-bit sRGB, and from transparency to a plain ground."""

import io
from contextlib import suppress
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from pipeline.images.code_points import code_points, converted

SAME_LEVELS = 2  # of 255: the many sRGB profiles differ by this much
GROUNDS = np.array([(235, 235, 235), (25, 25, 25), (128, 128, 128), (30, 95, 55), (35, 55, 115), (130, 35, 45)])


def is_srgb(image: Image.Image) -> bool:
    return image.mode == "RGB" and _profile(image) is None


def to_srgb(image: Image.Image) -> Image.Image:
    """RGB, or RGBA where any pixel is transparent."""
    profile = _profile(image)
    points = None if image.info.get("icc_profile") else code_points(image)
    if image.mode.startswith(("I", "F")):
        image = _eight_bits(image)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("L" if image.mode == "LA" else "RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # a profile for another kind of image says nothing about this one
            image = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    if image.mode != "RGB":
        image = image.convert("RGB")
    if points:
        image = converted(image, points)
    if alpha and alpha.histogram()[255] < alpha.width * alpha.height:
        image.putalpha(alpha)
    return image


def on_ground(image: Image.Image) -> Image.Image:
    """Lay an RGBA image on the plain colour that it least resembles, so that cut-out pieces stand out."""
    sample = np.asarray(image.resize((96, 96), Image.Resampling.NEAREST)).reshape(-1, 4)
    distances = np.linalg.norm(sample[sample[:, 3] > 127, None, :3] - GROUNDS, axis=2)
    ground = Image.new("RGB", image.size, tuple(GROUNDS[np.exp(-distances / 30).sum(axis=0).argmin()].tolist()))
    ground.paste(image, mask=image)
    return ground


def _profile(image: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """The embedded profile, unless it is sRGB or unreadable: viewers take both as sRGB."""
    if not (data := image.info.get("icc_profile")):
        return None
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        return None if profile.profile.xcolor_space == "RGB " and _acts_as_srgb(data) else profile
    except (OSError, TypeError, ImageCms.PyCMSError):
        return None


@lru_cache(maxsize=8)
def _acts_as_srgb(profile: bytes) -> bool:
    """A name proves nothing: Android calls its Display P3 "sRGB EOTF with DCI-P3 Color Gamut"."""
    colours = (np.indices((4, 4, 4)).reshape(3, 1, -1).transpose(1, 2, 0) * 64 + 48).astype(np.uint8)
    shown = ImageCms.profileToProfile(Image.fromarray(colours), io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    return bool(np.abs(np.asarray(shown, int) - colours).max() <= SAME_LEVELS)


def _eight_bits(image: Image.Image) -> Image.Image:
    """Deep greys, which Pillow's own conversion would clip to white. Scanners leave the top bits unused."""
    values = np.nan_to_num(np.asarray(image, np.float32))
    brightest = float(values.max())
    white = next((level for level in (1, 255, 4095, 65535) if brightest <= level), brightest)
    return Image.fromarray(np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8))
