import json

import cv2
import numpy as np
import pytest
from PIL import Image

from models.scenes import Stock, random_scene
from models.scenes.cards import Finish
from models.training import Budget
from models.weights import weights_path
from pipeline import InputError
from pipeline.training import train
from pipeline.training.real_photos import labelled_photos
from tests.laying import PX, Laying, rows_of


class Threshold:
    """In place of SAM, which is a large download: whatever differs from the corner of the view."""

    def __call__(self, view, box):
        return np.abs(view.astype(np.float32) - view[0, 0]).max(axis=2) - 20


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr("models.segmenter.Segmenter", Threshold)


def test_a_photo_is_whole_only_if_all_its_card_has_labels(tmp_path):
    loose, beside_work = Laying().loose(rows_of(3, 2)), Laying().loose(rows_of(3, 2))
    beside_work.joined(np.ndindex(4, 4), (600, 300))
    whole, partly = labelled_photos([loose.photo(), beside_work.photo()], tmp_path)
    assert (whole.is_whole, partly.is_whole, len(whole.pieces), len(partly.pieces)) == (True, False, 6, 6)
    for true in loose.table.pieces:
        assert min(np.linalg.norm(piece.centre - true.centre) for piece in whole.pieces) < 0.05 * PX
    assert Image.open(tmp_path / "sheet-01.jpg").getbbox()


def test_a_second_opinion_keeps_a_doubtful_piece(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.training.teachers.CERTAIN", np.inf)
    (photo,) = labelled_photos([Laying().loose(rows_of(2, 2)).photo()], tmp_path)
    assert len(photo.pieces) == 4


def test_labels_that_a_person_has_corrected_are_kept(tmp_path):
    photos = [Laying().loose(rows_of(2, 2)).photo()]
    labelled_photos(photos, tmp_path)
    (path,) = tmp_path.glob("*.json")
    path.write_text(json.dumps({"pieces": json.loads(path.read_text())["pieces"][:1], "is_whole": False}))
    assert len(labelled_photos(photos, tmp_path)[0].pieces) == 1
    path.write_text("{")
    with pytest.raises(InputError, match="Delete it"):
        labelled_photos(photos, tmp_path)


def test_real_pieces_turn_up_in_scenes_where_their_answers_say(tmp_path):
    laying = Laying()
    laying.loose(rows_of(4, 3), Finish(relief=0), np.full_like(laying.art, (255, 0, 255)))
    stock = Stock([np.full((64, 64, 3), 128, np.uint8)], real=labelled_photos([laying.photo()], tmp_path))
    scenes = [random_scene(np.random.default_rng(seed), stock, (160, 160), 40, fill=0.4) for seed in range(40)]
    colours = [
        np.median(scene.photo[scene.top == p.layer], axis=0)
        for scene in scenes
        for p in scene.pieces[:1]
        if scene.in_frame(p) * scene.uncovered(p) > 0.5
    ]
    assert sum(min(red, blue) > 2 * green + 60 for red, green, blue in colours) >= 4


def test_train_labels_a_folder_of_real_photos_and_learns_from_it(tmp_path):
    laying = Laying().loose(rows_of(2, 2))
    (tmp_path / "real").mkdir()
    cv2.imwrite(str(tmp_path / "real" / "table.png"), laying.photo()[..., ::-1])
    options = {"real": str(tmp_path / "real"), "start": str(weights_path("outline"))}
    assert train("outline", [laying.art], tmp_path / "out", Budget(steps=1, batch=2), **options).is_file()
    assert len(list((tmp_path / "out" / "labels").glob("*.json"))) == 1
