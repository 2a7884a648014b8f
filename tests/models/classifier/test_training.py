from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
import torch

from models.classifier import phases
from models.classifier.config import CANDIDATES, CONFIGS
from models.classifier.examples import SHOWINGS, LabelledPuzzle, Shortlist, batch_of, hard_examples, mixed
from models.classifier.metrics import Metrics
from models.classifier.network import load_classifier, save_classifier
from models.classifier.real import some_pieces
from models.classifier.rendered import render_puzzle
from models.classifier.training import split, train
from models.classifier.views import cell_views
from models.errors import TrainingError
from models.training import Budget
from pipeline.training.shortlist import shortlist
from tests.tiny_dinov2 import tiny_classifier, tiny_config

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def pictures():
    blots = np.random.default_rng(0).integers(0, 256, (3, 40, 40, 3), np.uint8)
    return [cv2.resize(picture, (200, 160), interpolation=cv2.INTER_CUBIC) for picture in blots]


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setitem(CONFIGS, "shipped", tiny_config(tmp_path / "dinov2"))
    return CONFIGS["shipped"]


def labelled_puzzle(seed, view=16):
    blots = np.random.default_rng(seed).integers(0, 256, (12, 12, 3), np.uint8)
    picture = cv2.resize(blots, (3 * round(view / 1.6),) * 2)
    views = cell_views(picture, (3, 3), view).reshape(9, view, view, 3)
    pieces = np.concatenate([views, np.full((9, view, view, 1), 255, np.uint8)], -1)
    return LabelledPuzzle(pieces[::-1], picture, (3, 3), np.arange(9)[::-1].copy())


def given(puzzle):
    return lambda rng: puzzle


@pytest.mark.parametrize("kind", ["rendered", "real"])
def test_the_first_cell_matches_best_with_no_turn(pictures, kind):
    source = partial(some_pieces, labelled_puzzle(0, 32)) if kind == "real" else partial(render_puzzle, pictures, 0, 32)
    examples = [each for seed in range(4) for each in hard_examples(source, shortlist, [seed])]
    right = 0
    for piece, cells in zip(*batch_of(examples, CANDIDATES, np.random.default_rng(0), CPU), strict=True):
        turned = torch.stack([piece.rot90(-turn, (1, 2)) for turn in range(4)])
        faces = [(face[:3, face[3] > 0.9], cell[:, face[3] > 0.9]) for cell in cells for face in turned]
        likeness = [torch.cosine_similarity(*(x - x.mean(1, keepdim=True) for x in pair)).mean() for pair in faces]
        right += np.argmax(likeness) == 0
    assert right > 0.6 * len(examples) > 10


def test_the_negatives_are_the_shortlists_best_cells_turned_as_listed():
    puzzle = labelled_puzzle(0)
    puzzle = puzzle._replace(pieces=puzzle.pieces[:3], answers=puzzle.answers[:3])  # cells 8, 7 and 6
    # The first is sure, the second is beaten, and the third's own cell is listed only at a wrong turn.
    listed = Shortlist(
        np.array([[8, 1, 2, 3], [2, 7, 5, 5], [6, 1, 2, 3]]),
        np.array([[0, 0, 0, 0], [3, 0, 2, 1], [1, 0, 0, 0]]),
        np.array([[9, 0, 0, 0], [1, 2, 0, 3], [0, 0, 0, 0]]),
    )
    doubtful, sure = hard_examples(given(puzzle), lambda _: listed, [0])
    cells = cell_views(puzzle.picture, puzzle.grid, 16)
    assert np.array_equal(sure.piece, puzzle.pieces[0])
    assert np.array_equal(doubtful.cells[:3], [cells[2, 1], np.rot90(cells[1, 2], 1), np.rot90(cells[0, 2], 3)])
    assert len(doubtful.cells) == CANDIDATES


def test_a_seed_gives_one_puzzle(pictures):
    first, again = (hard_examples(partial(render_puzzle, pictures, 0, 16), shortlist, [5]) for _ in range(2))
    assert np.array_equal([each.cells for each in first], [each.cells for each in again])


def test_every_example_is_shown_as_often():
    batches = mixed([["a", "b"], [], ["c"]], 4, np.random.default_rng(0))
    assert sorted(each for batch in batches for each in batch) == sorted("abc" * SHOWINGS)


def test_no_picture_is_on_both_sides_of_the_split():
    learnt, held_out = split(range(10))
    assert len(held_out) == 2
    assert sorted(learnt + held_out) == list(range(10))


def test_the_frozen_phase_learns_and_writes_no_backbone(pictures, config, tmp_path):
    metrics = train(pictures, tmp_path, Budget(steps=40, batch=12), shortlister=shortlist)
    assert metrics.joint > 0.25  # chance is 1 in 24
    loaded = load_classifier(tmp_path / "classifier.safetensors", merged=False)
    assert loaded.config == config
    assert not any(update.up.any() for update in loaded.updates.values())
    assert b"backbone.blocks" not in (tmp_path / "classifier.safetensors").read_bytes()


@pytest.mark.parametrize("rank", [0, 2])
def test_the_second_phase_changes_the_backbone(config, tmp_path, monkeypatch, rank):
    losses = iter(range(0, -99, -1))
    monkeypatch.setattr(phases, "validate", lambda *_: (next(losses), Metrics(*[0] * 6)))
    monkeypatch.setitem(CONFIGS, "shipped", replace(config, rank=rank))
    before = tiny_classifier(tmp_path / "dinov2").backbone.blocks[0].mlp["fc1"].weight
    # Pieces that show their cells exactly would leave nothing to learn.
    unlike = [labelled_puzzle(seed)._replace(picture=labelled_puzzle(seed + 2).picture) for seed in range(2)]
    train([], tmp_path, Budget(steps=8, batch=4), shortlister=shortlist, fine_tune=0.5, labelled=unlike)
    after = load_classifier(tmp_path / "classifier.safetensors").backbone.blocks[0].mlp["fc1"].weight
    assert not torch.equal(after, before.half().float() if rank == 0 else before)


def test_the_published_head_learns_cell_and_turn(pictures, tmp_path, monkeypatch):
    monkeypatch.setitem(CONFIGS, "published", tiny_config(tmp_path / "dinov2", guided=False))
    shapes, losses = set(), phases.both_losses
    monkeypatch.setattr(phases, "both_losses", lambda *a: shapes.add(tuple(x.shape[1] for x in a[0])) or losses(*a))
    train(pictures, tmp_path, Budget(steps=2, batch=4), shortlister=shortlist, sizes="published")
    assert shapes == {(CANDIDATES, 4)}


def test_training_can_begin_from_earlier_weights(pictures, config, tmp_path):
    earlier = tiny_classifier(tmp_path / "dinov2").requires_grad_(False)
    for parameter in earlier.head.anchor_gain, earlier.detail.gain, *(each.up for each in earlier.updates.values()):
        parameter.fill_(0.25)
    save_classifier(earlier, tmp_path / "start.safetensors")
    train(pictures, tmp_path, Budget(steps=1), shortlister=shortlist, start=tmp_path / "start.safetensors")
    loaded = load_classifier(tmp_path / "classifier.safetensors", merged=False).requires_grad_(False)
    for parameter in loaded.head.anchor_gain, loaded.detail.gain, *(each.up for each in loaded.updates.values()):
        assert float(parameter.mean()) == pytest.approx(0.25, abs=0.01)


def test_training_stops_early_and_goes_back_to_its_best_epoch(tmp_path, monkeypatch):
    network, losses, seen = tiny_classifier(tmp_path / "dinov2"), [3, 1, 2, 2, 2, 2, 2], []

    def scripted(network, *_):
        seen.append(network.head.pool.weight.detach().clone())
        return losses[len(seen) - 1], Metrics(*[len(seen)] * 6)

    monkeypatch.setattr(phases, "validate", scripted)
    sources = [given(labelled_puzzle(0))]
    metrics = phases.Trainer(network, sources, sources, shortlist, 9, tmp_path).run(phases.FROZEN, Budget(steps=100))
    assert len(seen) == 2 + phases.PATIENCE_EPOCHS + 1
    assert metrics.joint == 2
    assert torch.equal(network.head.pool.weight, seen[1])
    assert not torch.equal(seen[1], seen[-1])


@pytest.mark.parametrize(("count", "options", "words"), [(1, {}, "at least two"), (2, {"fine_tune": 5}, "a share")])
def test_what_cannot_be_trained_is_explained(pictures, config, tmp_path, count, options, words):
    with pytest.raises(TrainingError, match=words):
        train(pictures[:count], tmp_path, Budget(steps=1), shortlister=shortlist, **options)
