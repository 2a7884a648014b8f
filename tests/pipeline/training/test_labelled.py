import json

import numpy as np
import pytest

from models.classifier.views import cell_views
from pipeline import InputError, Job
from pipeline.training import labelled
from pipeline.training.labelled import labelled_puzzles, read_case


@pytest.fixture
def write_case(tmp_path, true_puzzle, monkeypatch):
    monkeypatch.setattr(labelled, "detect", lambda photos, job: true_puzzle)

    def write(name="case", **changes):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "picture.jpg").write_bytes(true_puzzle.picture.data)
        pieces = [
            {
                "photo": 0,
                "center": piece.center,
                "row": spot.row,
                "col": spot.col,
                "rotation": piece.rotation(spot.turn),
            }
            for piece, spot in zip(true_puzzle.pieces, true_puzzle.board.spots.values(), strict=True)
        ]
        case = {"photos": ["photo.jpg"], "picture": "picture.jpg", "grid": [3, 4], "pieces": pieces[::-1]}
        (folder / "case.json").write_text(json.dumps(case | changes))
        return folder

    return write


def label(**changes):
    return {"photo": 0, "center": [-500, -500], "row": 0, "col": 0, "rotation": 0} | changes


def test_labels_find_their_pieces_and_turns(write_case, true_puzzle):
    answers = read_case(write_case()).answers(true_puzzle.pieces)
    assert {piece.id: spot for piece, spot in answers} == true_puzzle.board.spots


def test_unknown_and_unfound_pieces_are_left_out(write_case, true_puzzle):
    unknown = label(center=true_puzzle.pieces[0].center, rotation=None)
    assert read_case(write_case(pieces=[unknown, label(), label(photo=1)])).answers(true_puzzle.pieces) == []


def test_training_views_are_upright_over_their_cells(write_case):
    [puzzle] = labelled_puzzles(write_case(), "shipped", Job())
    cells = cell_views(puzzle.picture, puzzle.grid, 84).reshape(-1, 84, 84, 3)
    errors = [(cells - view[..., :3].astype(float))[:, view[..., 3] == 255] for view in puzzle.pieces]
    assert np.mean([error.std(axis=1).sum(axis=1).argmin() for error in errors] == puzzle.answers) > 0.9


def test_cases_of_one_picture_stay_on_one_side_of_the_split(write_case, tmp_path):
    write_case("a"), write_case("b"), write_case("no picture", picture=None)
    assert [len(puzzle.pieces) for puzzle in labelled_puzzles(tmp_path, "shipped", Job())] == [24]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"grid": "6x9"}, "not a labelled case"),
        ({"pieces": [label(center=3)]}, "not a labelled case"),
        ({"pieces": [label(row=3)]}, "outside its grid"),
        ({"pieces": []}, "holds no case.json with"),
    ],
)
def test_an_unusable_case_is_explained(write_case, changes, words):
    with pytest.raises(InputError, match=words):
        labelled_puzzles(write_case(**changes), "shipped", Job())
