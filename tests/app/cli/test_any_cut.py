"""The box and one piece, and a free cut, with the real models."""

import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from assets import SAMPLE_FREE_CUT_PHOTO, SAMPLE_PICTURE
from pipeline.project import open_project
from tests.free_boards import close_up


def test_a_project_needs_only_the_lid_and_find_then_answers(jigsight):
    shutil.copy(SAMPLE_PICTURE, "lid.jpg")
    run = jigsight("solve --picture lid.jpg --pieces 36 --project p.jigsight --json a.json --image a.png --guide a.pdf")
    assert run.status == 0
    assert run.out.startswith("Rows and columns not known yet: the box picture is ready for a piece.")
    close_up(Path("hand.jpg"), (4, 1))
    run = jigsight("find p.jigsight hand.jpg --json a.json --image a.png")
    assert run.out.startswith("Piece 1 in hand.jpg: bottom left of the picture; turn it")
    assert "Rows and columns not known yet." in run.out
    (piece,) = json.loads(Path("a.json").read_text())["pieces"]
    assert piece["row"] is None and np.linalg.norm(np.subtract(piece["picture_point"], (250, 750))) < 30
    ring = (np.array(Image.open("a.png").convert("RGB")) == (46, 230, 130)).all(axis=2)
    assert np.abs(np.argwhere(ring).mean(axis=0) / ring.shape - (0.75, 0.25)).max() < 0.05


def test_the_cut_can_be_given(jigsight):
    shutil.copy(SAMPLE_FREE_CUT_PHOTO, "table.jpg")
    run = jigsight("solve table.jpg --cut free --project p.jigsight")
    assert run.out.startswith("A free cut, with no rows and columns:")
    assert open_project(Path("p.jigsight")).hints.cut == "free"
    assert jigsight("export p.jigsight --image a.png --overlays --guide a.pdf --replacements b.pdf").status == 0


def test_a_free_cut_with_a_grid_is_refused(jigsight):
    run = jigsight("solve --sample --cut free --grid 5x5")
    assert run.status == 2 and "Leave out --grid" in run.err
