from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

from pipeline.board import Board
from pipeline.errors import InputError
from pipeline.export import export_boxes, export_guide, export_image
from pipeline.export.marks import AMBER
from pipeline.export.shown import short_way
from pipeline.images import decode, load_photo, load_pixels
from pipeline.project import save_project


@pytest.mark.parametrize(("name", "turn"), [("a.png", 0), ("a.JPG", 0), ("a.png", 1)])
def test_the_image_is_the_picture_as_shown_at_the_photos_resolution(true_puzzle, tmp_path, name, turn):
    export_image(replace(true_puzzle, board=replace(true_puzzle.board, turn=turn)), tmp_path / name)
    image, picture = Image.open(tmp_path / name), Image.fromarray(np.rot90(decode(true_puzzle.picture), -turn))
    assert image.size == pytest.approx(picture.size, rel=0.15)
    small = [np.asarray(one.convert("L").resize((16, 16))).ravel() for one in (image, picture)]
    assert np.corrcoef(small)[0, 1] > 0.9


def test_overlays_mark_doubtful_pieces(unfinished, tmp_path):
    amber = []
    for overlays in (False, True):
        export_image(unfinished, tmp_path / "a.png", overlays)
        amber.append((load_pixels(tmp_path / "a.png") == AMBER).all(axis=2).sum())
    assert amber[0] < 20 < amber[1]


def test_an_empty_board_is_a_clear_image(true_puzzle, tmp_path):
    export_image(replace(true_puzzle, board=Board()), tmp_path / "a.png", overlays=True)
    assert not load_pixels(tmp_path / "a.png", alpha=True)[..., 3].any()


def test_an_unknown_kind_is_refused(true_puzzle, tmp_path):
    with pytest.raises(InputError, match=r"\.png or \.jpg"):
        export_image(true_puzzle, tmp_path / "a.doc")


def test_boxes_are_drawn_where_the_pieces_lie(true_puzzle, tmp_path):
    export_boxes(true_puzzle, tmp_path / "a.png")
    changed = (load_pixels(tmp_path / "a.png") != decode(true_puzzle.photos[0])).any(axis=2)
    assert all(changed[piece.box[1], piece.box[0]] for piece in true_puzzle.pieces)
    assert changed.mean() < 0.25


def test_several_photos_share_one_sheet(true_puzzle, tmp_path):
    export_boxes(replace(true_puzzle, photos=true_puzzle.photos * 3), tmp_path / "a.jpg")
    assert Image.open(tmp_path / "a.jpg").size == pytest.approx(np.multiply(true_puzzle.photos[0].size, 2), rel=0.05)


def test_rotations_go_the_short_way():
    assert [short_way(degrees) for degrees in (0, 90, 180, 181, 359.7)] == [0, 90, 180, -179, 0]


def test_no_output_tells_where_a_photo_was_taken(true_puzzle, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret place"
    Image.fromarray(decode(true_puzzle.photos[0])).save(tmp_path / "photo.jpg", exif=exif, comment="secret name")
    puzzle = replace(true_puzzle, photos=(load_photo(tmp_path / "photo.jpg"),))
    writers = {"a.jigsight": save_project, "a.jpg": export_boxes, "a.png": export_image, "a.pdf": export_guide}
    for name, write in writers.items():
        write(puzzle, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir() if b"secret" in path.read_bytes()] == ["photo.jpg"]
