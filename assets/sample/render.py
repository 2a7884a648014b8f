"""Render the bundled samples again: `python -m assets.sample.render` rewrites the four photos and case.json."""

import json
from pathlib import Path

from PIL import Image

from assets import SAMPLE_FREE_CUT_PHOTO, SAMPLE_LATER_PHOTO, SAMPLE_PHOTO, SAMPLE_PICTURE, SAMPLE_PROGRESS_PHOTO
from models.scenes import render_scene
from models.scenes.progress import render_progress
from models.scenes.puzzles import render_honeycomb
from pipeline.images import load_pixels

GRID = (5, 5)
COURSES = (6, 6)  # of the free cut, and the pieces in each
# A puzzle of 6x6 in progress: A is the main built work, B a pair that lies apart, and a dot a loose piece.
HALF_BUILT = ("AAAAAA", "AA...A", "A....A", "A.BB..", "A.....", "AAA...")
LATER = ("AAAAAA", "AAA..A", "AAA..A", "AAAA.A", "AA...A", "AAAAAA")


def render_scattered() -> None:
    scene = render_scene(load_pixels(SAMPLE_PICTURE), GRID, seed=7, piece_px=170)
    Image.fromarray(scene.photo).save(SAMPLE_PHOTO, quality=88)
    pieces = [
        {
            "photo": 0,
            "center": piece.corners.mean(axis=0).round().astype(int).tolist(),
            "size": 170,
            "row": piece.row,
            "col": piece.col,
            "rotation": round(piece.rotation, 1),
        }
        for piece in scene.pieces
    ]
    case = {"photos": [SAMPLE_PHOTO.name], "picture": SAMPLE_PICTURE.name, "picture_corners": None, "grid": GRID}
    SAMPLE_PHOTO.with_name("case.json").write_text(json.dumps(case | {"complete": True, "pieces": pieces}) + "\n")


def render_in_progress(plan: tuple[str, ...], path: Path) -> None:
    def cells(sign: str) -> list[tuple[int, int]]:
        return [(row, col) for row, line in enumerate(plan) for col, each in enumerate(line) if each == sign]

    built = [cells(sign) for sign in "AB" if cells(sign)]
    grid = len(plan), len(plan[0])
    progress = render_progress(load_pixels(SAMPLE_PICTURE), grid, 7, built, cells("."), piece_px=110)
    Image.fromarray(progress.scene.photo).save(path, quality=85)


def render_free_cut() -> None:
    scene, _ = render_honeycomb(load_pixels(SAMPLE_PICTURE), COURSES, seed=14, piece_px=100, zigzag=0.1)
    Image.fromarray(scene.photo).save(SAMPLE_FREE_CUT_PHOTO, quality=82)


if __name__ == "__main__":
    render_scattered()
    render_free_cut()
    render_in_progress(HALF_BUILT, SAMPLE_PROGRESS_PHOTO)
    render_in_progress(LATER, SAMPLE_LATER_PHOTO)
