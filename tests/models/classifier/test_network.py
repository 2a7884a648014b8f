from dataclasses import replace

import pytest
import torch

from models.classifier import detail
from models.classifier.backbone import load_backbone
from models.classifier.head import MAX_SHIFT, SHIFTS, shifted_cosines
from models.classifier.metrics import measure
from models.classifier.network import Classifier, Prediction, load_classifier, save_classifier
from models.errors import BackboneError, WeightsError
from models.weights import save_weights
from tests.tiny_dinov2 import tiny_classifier, tiny_config


@pytest.fixture(params=[True, False], ids=["guided", "published"])
def network(request, tmp_path):
    return tiny_classifier(tmp_path / "dinov2", guided=request.param).requires_grad_(False)


@pytest.fixture
def views():
    seeded = torch.Generator().manual_seed(0)
    return torch.rand(3, 4, 16, 16, generator=seeded), torch.rand(3, 6, 3, 16, 16, generator=seeded)


def test_angle_logits_are_those_of_the_winner_or_of_the_given_cell(network, views):
    free = network(*views)
    assert free.crop_scores.shape == (3, 6)
    assert free.angle_logits.shape == (3, 4)
    assert torch.equal(free.angle_logits.amax(1), free.crop_scores.amax(1))
    worst = free.crop_scores.argmin(1)
    assert torch.equal(network(*views, worst).angle_logits.amax(1), free.crop_scores.amin(1))


def test_turning_a_piece_shifts_its_angle_logits(network, views):
    pieces, cells = views
    turned = network.logits(pieces.rot90(-1, (-2, -1)), cells)
    assert torch.allclose(turned, network.logits(pieces, cells).roll(-1, -1), atol=1e-4)


def test_a_candidate_is_scored_apart_from_the_others(network, views):
    pieces, cells = views
    assert torch.allclose(network.logits(pieces, cells[:, 2:4]), network.logits(pieces, cells)[:, 2:4], atol=1e-4)


def test_the_table_around_a_piece_is_ignored(network, views):
    pieces, cells = views
    pieces[:, 3, :5] = 0
    other = pieces.clone()
    other[:, :3, :5] = 1
    assert torch.equal(network.logits(pieces, cells), network.logits(other, cells))


def test_a_saved_classifier_scores_the_same(network, views, tmp_path):
    save_classifier(network, tmp_path / "own.safetensors")
    loaded = load_classifier(tmp_path / "own.safetensors")
    assert loaded.config == network.config
    assert torch.allclose(loaded.logits(*views), network.logits(*views), atol=0.02)


def test_updates_are_saved_alone_and_merged_at_load(views, tmp_path):
    network = tiny_classifier(tmp_path / "dinov2").requires_grad_(False)
    before = network.logits(*views)
    for update in network.updates.values():
        update.up.normal_(0, 0.2)
    save_classifier(network, tmp_path / "own.safetensors")
    loaded = load_classifier(tmp_path / "own.safetensors")
    assert b"backbone.blocks" not in (tmp_path / "own.safetensors").read_bytes()
    assert not loaded.updates
    assert not torch.allclose(before, network.logits(*views), atol=0.2)
    assert torch.allclose(loaded.logits(*views), network.logits(*views), atol=0.03)


def test_sliding_the_detail_is_a_correlation():
    piece, cells = torch.randn(1, 4, 3, 10, 10), torch.randn(1, 2, 3, 10, 10)
    expected = torch.nn.functional.conv2d(cells[0], piece[0], padding=detail.MAX_SHIFT)
    assert torch.allclose(detail.slid_products(piece, cells)[0], expected, atol=1e-4)


def test_local_contrast_hardly_depends_on_the_light():
    bright = torch.cat([torch.rand(1, 3, 32, 32), torch.ones(1, 1, 32, 32)], 1)
    dull = torch.cat([0.1 + 0.3 * bright[:, :3], bright[:, 3:]], 1)
    assert torch.allclose(*(detail.local_contrast(view)[:, 1:4] for view in (bright, dull)), atol=0.02)


def test_weights_that_name_no_anchor_load_without_one(tmp_path):
    config = replace(tiny_config(tmp_path / "dinov2"), anchored=False, detail=0, rank=0)
    head = Classifier(config, load_backbone(config.backbone, config.layers)).head
    described = config.to_json().replace(', "anchored": false, "detail": 0, "rank": 0', "")
    assert "anchored" not in described
    save_weights(head.state_dict(), tmp_path / "own.safetensors", {"config": described})
    assert load_classifier(tmp_path / "own.safetensors").config == config


def test_weights_of_another_network_are_refused(tmp_path):
    save_weights({"weight": torch.zeros(1)}, tmp_path / "other.safetensors")
    with pytest.raises(WeightsError, match=r"other\.safetensors does not hold a classifier"):
        load_classifier(tmp_path / "other.safetensors")


def test_a_damaged_backbone_folder_is_named(tmp_path):
    save_classifier(tiny_classifier(tmp_path / "dinov2"), tmp_path / "own.safetensors")
    (tmp_path / "dinov2" / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(BackboneError, match="dinov2 is damaged"):
        load_classifier(tmp_path / "own.safetensors")


def test_the_cosine_peaks_where_the_piece_lies_in_the_cell():
    torch.manual_seed(0)
    cell = torch.nn.functional.normalize(torch.randn(6, 6, 32), dim=-1)
    cover = torch.zeros(6, 6)
    cover[1:4, 1:4] = 1
    piece = cell.roll(-1, 1)  # it shows what lies one patch to the right
    cosines = shifted_cosines(piece.view(1, 1, 36, 32), cover.view(1, 1, 36), cell.view(1, 1, 36, 32)).flatten()
    assert cosines.argmax() == SHIFTS // 2 + MAX_SHIFT
    assert cosines.max() == pytest.approx(1, abs=1e-5)


def test_metrics_count_ranks_and_ties_against_the_truth():
    scores = torch.tensor([[3, 2, 1, 0], [3, 2, 1, 0], [1, 1, 0, 0], [0, 1, 2, 3]]).float()
    metrics = measure(Prediction(scores, torch.eye(4)), torch.zeros(4).long(), torch.tensor([0, 0, 2, 3]))
    assert metrics == pytest.approx((0.5, 0.75, 0.25, 0.75, 0.75, (1 + 1 + 1 / 2 + 1 / 4) / 4))
