import numpy as np
import pytest
import torch

from models.classifier.network import as_tensor, save_classifier
from models.classifier.views import cell_views
from models.errors import BackboneError
from pipeline import Cancelled, Job
from pipeline.images import decode
from pipeline.matching.axes import piece_axes
from pipeline.matching.cells.rerank import classifier, part_scores, rerank, turned_views, view_of
from tests.tiny_dinov2 import tiny_classifier

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def own_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    save_classifier(tiny_classifier(folder / "dinov2"), folder / "classifier.safetensors")
    return folder


def scores_of(puzzle, shortlist, job, score=rerank):
    pieces, axes = puzzle.pieces[: len(shortlist)], piece_axes(puzzle.pieces)[0]
    return score(pieces, axes[: len(pieces)], decode(puzzle.picture), puzzle.board.grid, np.array(shortlist), job)


@pytest.mark.parametrize("aspect", [1, 1.25])
def test_a_turned_piece_lies_over_its_cell(make_true_puzzle, aspect):
    puzzle = make_true_puzzle(aspect=aspect)
    cells, right = cell_views(decode(puzzle.picture), puzzle.board.grid, 56).astype(float), 0
    for piece in puzzle.pieces:
        spot = puzzle.board.spots[piece.id]
        view = np.rot90(view_of(piece, 56), -spot.turn)
        errors = (cells - view[..., :3])[:, :, view[..., 3] == 255].std(axis=2).sum(axis=-1)
        right += errors[spot.row, spot.col] == errors.min()
    assert right >= len(puzzle.pieces) - 1


def test_a_shortlist_scores_as_the_whole_network_would(true_puzzle, own_models):
    job, shortlist = Job(own_models), [[(2, 3, 1), (0, 0, 3), (2, 3, 0)], [(1, 2, 2), (0, 0, 2), (0, 1, 2)]]
    picture, grid, pieces = decode(true_puzzle.picture), true_puzzle.board.grid, true_puzzle.pieces
    cells = as_tensor(cell_views(picture, grid, 16).copy(), CPU).flatten(0, 1)
    for piece, axes, listed, scores in zip(
        pieces, piece_axes(pieces)[0], shortlist, scores_of(true_puzzle, shortlist, job), strict=False
    ):
        view = as_tensor(turned_views(piece, axes, picture, grid, np.array([0]), 16), CPU)
        logits = classifier(job).logits(view, cells[None])[0].detach().numpy()
        assert scores == pytest.approx([logits[4 * row + col, turn] for row, col, turn in listed], abs=1e-3)


def test_only_the_listed_cells_and_turns_are_looked_at(true_puzzle, own_models):
    job, seen = Job(own_models), []
    with classifier(job).backbone.register_forward_hook(lambda _, given, tokens: seen.append(len(tokens))):
        scores_of(true_puzzle, [[(0, 0, 1), (0, 1, 1), (0, 0, 1)], [(0, 0, 2), (0, 1, 3), (0, 0, 2)]], job)
    assert sum(seen) == 2 + 3


def test_an_empty_shortlist_has_no_scores(true_puzzle, own_models):
    assert scores_of(true_puzzle, np.zeros((0, 8, 3), int), Job(own_models)).shape == (0, 8)


def test_it_can_be_cancelled(true_puzzle, own_models):
    job = Job(own_models, on_progress=lambda _: job.stop.set())
    with pytest.raises(Cancelled):
        scores_of(true_puzzle, [[(0, 0, 0)], [(0, 1, 0)]], job)


def test_the_shipped_classifier_finds_cells_and_turns_with_each_of_its_parts(make_true_puzzle):
    puzzle = make_true_puzzle(aspect=1.2)
    spots = list(puzzle.board.spots.values())[:6]
    shortlist = [[(r, c, t), (r, c, (t + 1) % 4), (r, c, (t + 2) % 4), (r, (c + 1) % 4, t)] for r, c, t, _ in spots]
    try:
        scores = scores_of(puzzle, shortlist, Job(), part_scores)
    except BackboneError:
        pytest.skip("DINOv2 cannot be downloaded")
    assert ((scores.argmax(axis=2) == 0).sum(axis=1) >= 4).all()
    assert (scores.mean(axis=0).argmax(axis=1) == 0).all()
