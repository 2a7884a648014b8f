import cv2
import numpy as np
import pytest
import torch

from assets import SAMPLE_PICTURE
from models.edges.network import TILE, load_edges, standardise
from models.edges.scoring import RULED_OUT, edge_scores
from models.edges.training import train
from models.tiling.mates import possible_mates
from models.training import Budget
from models.weights import weights_path
from pipeline.images import load_pixels

FACES = np.random.default_rng(0).integers(256, size=(3, TILE, TILE, 3), dtype=np.uint8)


def scores(faces, upright, length=100):
    """(tiles, 4, tiles, 4), with RULED_OUT for what is not listed."""
    network = load_edges(weights_path("edges"))
    listed = edge_scores(network, faces, 0.1, photographed=False, upright=upright, length=length, on_progress=print)
    table = np.full((4 * len(faces),) * 2, RULED_OUT)
    table[*listed.pairs] = table[*listed.pairs[::-1]] = listed.odds
    return table.reshape(len(faces), 4, len(faces), 4)


@pytest.mark.parametrize("upright", [True, False])
def test_scores_are_those_of_training_averaged_with_a_mirrors(upright):
    network, tiles = load_edges(weights_path("edges")).cpu(), torch.from_numpy(FACES).permute(0, 3, 1, 2)[None] / 255
    conditions = [torch.tensor([value] * 2) for value in (0.1, False, upright)]
    possible = possible_mates(torch.ones(2, 3, dtype=torch.bool), conditions[2])
    with torch.no_grad():
        sides = network.describe(standardise(torch.cat([tiles, tiles.flip(4)])), *conditions)
        plain, mirrored = network.score(sides, possible)[1].view(2, 3, 4, 3, 4).numpy()
    expected = (plain + mirrored[:, [0, 3, 2, 1]][..., [0, 3, 2, 1]]).clip(2 * RULED_OUT) / 2
    listed = possible[0].view(3, 4, 3, 4).numpy()
    assert np.allclose(scores(FACES, upright)[listed], expected[listed], atol=1e-2)


def test_scores_are_symmetric_and_follow_a_turned_tile():
    turned = FACES.copy()
    turned[0] = np.rot90(FACES[0], -1)
    before, after = scores(FACES, False), scores(turned, False)
    assert np.allclose(before, before.transpose(2, 3, 0, 1))
    assert np.allclose(np.roll(before[0, :, 1:], 1, axis=0), after[0, :, 1:], atol=1e-2)


def test_the_shipped_weights_pick_the_true_neighbour_across_a_gap():
    pitch = TILE + 6
    picture = cv2.resize(load_pixels(SAMPLE_PICTURE), (4 * pitch, 4 * pitch), interpolation=cv2.INTER_AREA)
    faces = picture.reshape(4, pitch, 4, pitch, 3).swapaxes(1, 2)[:, :, :TILE, :TILE].reshape(16, TILE, TILE, 3)
    best, tiles = scores(faces, False, length=6).reshape(16, 4, 64).argmax(axis=2), np.arange(16).reshape(4, 4)
    right, below = best[tiles[:, :-1], 1] == 4 * tiles[:, 1:] + 3, best[tiles[:-1], 2] == 4 * tiles[1:]
    assert right.sum() + below.sum() >= 20  # of 24; chance is under 1


def test_upright_tiles_meet_only_on_opposite_sides():
    assert (scores(FACES, True)[0, 1, :, [0, 1, 2]] == RULED_OUT).all()


def test_training_goes_on_from_given_weights(tmp_path):
    train([load_pixels(SAMPLE_PICTURE, longest=200)], tmp_path, Budget(steps=1, batch=9), start=weights_path("edges"))
    before, after = (load_edges(weights_path("edges", folder)).keys.weight for folder in (None, tmp_path))
    assert not torch.equal(before, after)
    assert torch.allclose(before, after, atol=0.01)
