"""The files that a command was given."""

import os
from argparse import Namespace
from pathlib import Path

from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.errors import InputError


def expand(paths: list[Path]) -> list[Path]:
    """With patterns such as *.jpg filled in, which shells on Windows leave to the program."""
    found = []
    for path in paths:
        is_pattern = ("*" in path.name or "?" in path.name) and not os.path.lexists(path)
        matches = sorted(path.parent.glob(path.name.replace("**", "*"))) if is_pattern else []
        found += matches or [path]
    return found


def photos_and_picture(options: Namespace) -> tuple[list[Path], Path | None]:
    if not options.sample:
        return expand(options.photos), options.picture
    if options.photos or options.picture:
        raise InputError("--sample brings its own photo and picture. Leave out either it or your own files.")
    return [SAMPLE_PHOTO], SAMPLE_PICTURE


def own_models(folder: Path | None) -> Path | None:
    if folder and not any(folder.glob("*.safetensors")):
        raise InputError(f"{folder} holds no trained network. Give --models the --out folder of `jigsight train`.")
    return folder
