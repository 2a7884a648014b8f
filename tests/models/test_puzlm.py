from dataclasses import replace
from itertools import permutations

import pytest
import torch

from assets import SAMPLE_PICTURE
from models.errors import TrainingError, WeightsError
from models.puzlm.config import ALONE_VOCABULARY, FEATURES, PAPER, Config
from models.puzlm.decoding import beam_search
from models.puzlm.examples import cut
from models.puzlm.features import Features
from models.puzlm.storage import build_puzlm, load_puzlm
from models.puzlm.tokenizer import Tokenizer, reading_order, serialise
from models.puzlm.training import loss, make_batch, train, train_network
from models.tiling.bank import Bank
from models.training import Budget
from models.weights import save_weights, weights_path
from pipeline.images import load_pixels

SMALL = {"components": 8, "vocabulary": 16, "width": 16, "heads": 2, "hidden": 16}
TINY = Config(tile=16, encoder_layers=1, decoder_layers=1, **SMALL)
TINY_PAPER = replace(PAPER, tile=16, encoder_layers=1, decoder_layers=1, pretrained="", **SMALL)
NO_GUIDES = torch.zeros(0, 9, dtype=torch.long)


@pytest.fixture(scope="module")
def pictures():
    return [load_pixels(SAMPLE_PICTURE, longest=200)]


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    network = build_puzlm(TINY).eval().requires_grad_(False)
    network.tokenizer.centres.normal_()
    return network


def random_tokens(count, config=TINY):
    return torch.randint(config.vocabulary, (1, count, len(config.kept)), generator=torch.Generator().manual_seed(0))


def test_the_super_token_is_the_border_read_clockwise():
    numbered = torch.arange(16.0).view(4, 4).repeat_interleave(4, 0).repeat_interleave(4, 1).expand(3, -1, -1)
    patches = Tokenizer(TINY).patches(numbered)
    assert patches.amin(1).tolist() == patches.amax(1).tolist() == [0, 1, 2, 3, 7, 11, 15, 14, 13, 12, 8, 4]


def test_ablations_change_the_super_token():
    assert replace(TINY, clockwise=False).kept == [0, 1, 2, 3, 4, 7, 8, 11, 12, 13, 14, 15]
    assert sorted(replace(TINY, border=False).kept) == list(range(16))
    assert replace(TINY, pca=False).features == 3 * 4 * 4


@pytest.mark.parametrize(("count", "length"), [(9, 116), (25, 324)])
def test_pieces_are_joined_by_separators(count, length):
    (sequence,) = serialise(random_tokens(count), torch.tensor(TINY.separator))
    assert len(sequence) == length
    assert (sequence == TINY.separator).nonzero().flatten().tolist() == list(range(12, length, 13))


def test_pieces_are_read_in_lexicographic_order_with_missing_ones_last():
    tokens = random_tokens(25) % 2
    tokens[0, 3] = TINY.mask
    (order,) = reading_order(tokens, TINY)
    assert tokens[0, order].tolist() == sorted(tokens[0].tolist())
    assert order[-1] == 3
    assert reading_order(tokens, replace(TINY, lexicographic=False)).tolist() == [list(range(25))]


@pytest.mark.parametrize("base", [TINY, TINY_PAPER], ids=["shipped", "paper"])
@pytest.mark.parametrize("switch", [None, "pca", "border", "lexicographic", "clockwise", "separators"])
def test_every_configuration_trains_and_predicts(base, switch, pictures, tmp_path):
    config = replace(base, **({switch: False} if switch else {}))
    network = build_puzlm(config)
    before = network.cell_head.weight.clone()
    train_network(network, pictures, tmp_path, Budget(steps=2, batch=9))
    trained = load_puzlm(tmp_path / "puzlm.safetensors")
    assert trained.config == config
    assert not torch.allclose(trained.cell_head.weight, before, atol=1e-4)
    reading = trained.read(trained.tokenizer(torch.rand(1, 9, 3, 16, 16)))
    cells, _ = beam_search(trained, reading, torch.zeros(9, 9), torch.zeros(9, 9, 4), NO_GUIDES, weight=1, width=2)
    assert sorted(cells[0].tolist()) == list(range(9))


def test_training_resumes_with_the_same_vocabulary(pictures, tmp_path):
    first, second = build_puzlm(TINY), build_puzlm(TINY)
    train_network(first, pictures, tmp_path, Budget(steps=1, batch=9))
    train_network(second, pictures, tmp_path, Budget(steps=2, batch=9))
    assert torch.equal(first.tokenizer.centres, second.tokenizer.centres)
    assert 0 < (first.cell_head.weight - second.cell_head.weight).abs().max() < 0.02  # one step, not a new start


def test_a_larger_vocabulary_keeps_the_tokens_that_projects_hold(pictures, tmp_path):
    first = build_puzlm(TINY)
    train_network(first, pictures, tmp_path, Budget(steps=1, batch=9))
    start, budget = tmp_path / "puzlm.safetensors", Budget(steps=1, batch=9)
    train(pictures, tmp_path / "more", budget, start=start, vocabulary=48)
    centres = load_puzlm(tmp_path / "more" / "puzlm.safetensors").tokenizer.centres
    assert torch.equal(centres[:16], first.tokenizer.centres)
    assert len(centres[16:].unique(dim=0)) == 32
    with pytest.raises(TrainingError, match="vocabulary"):
        train(pictures, tmp_path / "fewer", budget, start=start, vocabulary=8)


def test_both_shipped_models_read_the_tokens_of_older_projects():
    usual, alone = (load_puzlm(weights_path(name)).tokenizer.centres for name in ("puzlm", "puzlm-tokens"))
    assert (len(usual), len(alone)) == (4096, ALONE_VOCABULARY)
    assert torch.equal(alone[:4096], usual)


def test_features_are_made_once_and_then_learnt_from(pictures, tmp_path, monkeypatch):
    network = build_puzlm(replace(TINY, sighted=True))
    before = network.sight.project.bias.clone()  # weight decay leaves a bias alone
    train_network(network, pictures, tmp_path, Budget(steps=3, batch=9), kept=9)
    assert not torch.equal(network.sight.project.bias, before)
    assert load_puzlm(tmp_path / "puzlm.safetensors").sight.describer.mean.any()
    monkeypatch.setattr(type(network.sight.describer), "forward", lambda *_: pytest.fail("made again"))
    train_network(network, pictures, tmp_path, Budget(steps=6, batch=9), kept=9)


def test_the_features_of_a_missing_piece_are_not_read():
    torch.manual_seed(0)
    network, tokens = build_puzlm(replace(TINY, sighted=True)).eval(), random_tokens(9)
    tokens[0, 8] = TINY.mask
    patches, gap = torch.randint(-60, 60, (1, 9, *FEATURES), dtype=torch.int8), torch.zeros(1)
    readings = [network.read(tokens, Features(patches.index_fill(1, torch.tensor([i]), 9), gap)) for i in (8, 7)]
    plain = network.read(tokens, Features(patches, gap))
    assert [torch.allclose(plain.seams[0, :28, :28], each.seams[0, :28, :28]) for each in readings] == [True, False]


def test_a_token_is_the_nearest_centre(network):
    tiles, tokenizer = torch.rand(5, 3, 16, 16), network.tokenizer
    points = (tokenizer.patches(tiles) - tokenizer.mean) @ tokenizer.axes
    assert torch.equal(tokenizer(tiles), torch.cdist(points, tokenizer.centres[None]).argmin(2))


def test_the_loss_falls_on_a_fixed_batch(network, pictures):
    torch.manual_seed(0)
    learner = build_puzlm(TINY)
    learner.load_state_dict(network.state_dict())
    batch = make_batch(learner.tokenizer, cut(Bank(pictures, 16, torch.device("cpu")), 3, 2, any_way=True))
    optimizer, losses = torch.optim.Adam(learner.parameters(), 3e-3), []
    for _ in range(20):
        optimizer.zero_grad()
        losses.append(loss(learner, batch))
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < 0.8 * losses[0]


def test_beam_scores_equal_those_of_one_pass_without_a_cache(network):
    reading = network.read(random_tokens(9))
    cells, scores = beam_search(network, reading, torch.zeros(9, 9), torch.zeros(9, 9, 4), NO_GUIDES, weight=1, width=5)
    chances = network.cell_chances(reading, cells[:, :-1]).gather(2, cells[..., None])
    assert torch.allclose(scores, chances.sum((1, 2)), atol=1e-4)


def test_a_wide_beam_finds_every_layout_once(network):
    alone, beside, reading = torch.zeros(3, 9), torch.zeros(3, 3, 4), network.read(random_tokens(9))
    cells, _ = beam_search(network, reading, alone, beside, NO_GUIDES[:, :3], weight=1, width=1000)
    assert sorted(map(tuple, cells.tolist())) == list(permutations(range(9), 3))


def test_a_guide_survives_a_poor_start(network):
    alone, guide = torch.zeros(9, 9), torch.arange(9)[None]
    alone[0, 0], alone[0, 8], alone[8, 8] = -20, 20, 100
    reading, beside = network.read(random_tokens(9)), torch.zeros(9, 9, 4)
    assert beam_search(network, reading, alone, beside, NO_GUIDES, weight=1, width=1)[0][0, 8] != 8
    assert beam_search(network, reading, alone, beside, guide, weight=1, width=1)[0][0, 8] == 8


def test_weights_of_another_network_are_refused(tmp_path):
    save_weights({"other": torch.zeros(1)}, tmp_path / "puzlm.safetensors")
    with pytest.raises(WeightsError, match="does not hold a PuzLM"):
        load_puzlm(tmp_path / "puzlm.safetensors")
