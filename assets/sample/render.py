"""Render the bundled sample again: `python -m assets.sample.render` rewrites photo.jpg and case.json."""

import json

from PIL import Image

from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline.images import load_pixels

GRID = (5, 5)

if __name__ == "__main__":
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
