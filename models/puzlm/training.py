"""Fit the tokenizer, then teach BART the cell of every piece by cross-entropy."""

import math
import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import BartModel

from models.arrays import Pixels
from models.classifier.backbone import load_backbone
from models.devices import training_device
from models.errors import TrainingError
from models.puzlm.config import BACKBONE, LARGE, LAYERS, PAPER, SMALL, Config
from models.puzlm.examples import SIZES, Puzzles, cut, kept_puzzles
from models.puzlm.features import Describer, Features
from models.puzlm.guided import GuidedPuzLM
from models.puzlm.network import PuzLM
from models.puzlm.storage import build_puzlm, load_puzlm, save_puzlm
from models.puzlm.tokenizer import Tokenizer, reading_order
from models.tiling.bank import Bank, banks
from models.tiling.cutting import Sampler, cut_puzzles
from models.tiling.mates import mate_loss, possible_mates, true_mates
from models.training import Budget, fit

PRIOR_LOSS_WEIGHT = 0.7  # against 1 for the decoder
TURN_LOSS_WEIGHT = 0.3
MATE_LOSS_WEIGHT = 2
REPLAY_BATCHES = 1000  # kept to be shown again
CPU_REPLAYS = 1  # earlier batches shown again for each new one, since a CPU cuts no faster than it learns
PATCHES_PER_TOKEN = 30  # that k-means is given
KEPT_TILE = 64  # pixels along a piece that DINOv2 is to see
KEPT_A_MINUTE, KEPT_SHARE = (
    2500,
    0.04,
)  # pieces whose features are kept, unless told: for the time, or of all those shown


class Batch(NamedTuple):
    """Pieces are in reading order."""

    tokens: Tensor  # (puzzles, pieces, length)
    features: Features | None
    cells: Tensor  # (puzzles, pieces)
    turns: Tensor  # (puzzles, pieces): of each piece against its puzzle
    lying: Tensor  # (puzzles,): turns of the whole puzzle from upright


def train(
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    *,
    paper: bool = False,
    pca: bool = True,
    border: bool = True,
    lexicographic: bool = True,
    clockwise: bool = True,
    separators: bool = True,
    start: Path | None = None,
    vocabulary: int | None = None,
    kept: int | None = None,
    bfloat16: bool = False,
) -> None:
    """Write out/puzlm.safetensors. `paper` takes the published configuration; `start` names weights to go on from.

    `kept` pieces are shown to DINOv2 first, outside the budget; with 0, the model learns from tokens alone.
    """
    config = replace(
        PAPER if paper else LARGE if training_device().type == "cuda" else SMALL,
        pca=pca,
        border=border,
        lexicographic=lexicographic,
        clockwise=clockwise,
        separators=separators,
    )
    torch.manual_seed(0)
    network = load_puzlm(start) if start else new_network(replace(config, vocabulary=vocabulary or config.vocabulary))
    if vocabulary and vocabulary != network.config.vocabulary:
        network = with_more_tokens(network, vocabulary)
    train_network(network, pictures, out, budget, kept, bfloat16)


def new_network(config: Config) -> PuzLM:
    network = build_puzlm(config)
    if config.pretrained:
        published = BartModel.from_pretrained(config.pretrained).state_dict()
        # Its layers carry over; its words and their positions mean nothing here.
        network.bart.load_state_dict({key: v for key, v in published.items() if "layer" in key}, strict=False)
    return network


def with_more_tokens(network: PuzLM, vocabulary: int) -> PuzLM:
    """With room for more centres, which training fits. Saved projects can still be read, since no token changes."""
    added = vocabulary - network.config.vocabulary
    state = network.state_dict()
    if added < 0 or not network.config.guided:
        raise TrainingError("The vocabulary of these weights cannot take that size. Leave out start, or vocabulary.")
    state["tokenizer.centres"] = torch.nn.functional.pad(network.tokenizer.centres, (0, 0, 0, added))
    larger = build_puzlm(replace(network.config, vocabulary=vocabulary))
    larger.load_state_dict(state)
    return larger


def train_network(
    network: PuzLM,
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    kept: int | None = None,
    bfloat16: bool = False,
) -> None:
    """`budget.batch` counts pieces. Batches with and without features take turns."""
    device = training_device()
    config = network.config
    network.to(device)
    pieces = budget.batch or (2700 if device.type == "cuda" and config.guided else 150)
    checkpoint = out / "puzlm.checkpoint"
    if not checkpoint.exists() and not network.tokenizer.centres[-1].any():
        fit_tokenizer(network.tokenizer, next(banks(pictures, config.tile, device, 0)))
    if kept is None:
        kept = math.ceil(min(KEPT_A_MINUTE * budget.minutes, KEPT_SHARE * pieces * (budget.steps or math.inf)))
    described = []
    if kept and config.sighted and isinstance(network, GuidedPuzLM):
        described = _described(network.sight.describer, pictures, out, kept, bfloat16)

    def batches(seed: int) -> Iterator[Batch]:
        random.seed(seed)
        recent: deque[Batch] = deque(maxlen=REPLAY_BATCHES)
        for bank in banks(pictures, config.tile, device, seed):
            size = random.choice(SIZES)
            recent.append(
                make_batch(network.tokenizer, cut(bank, size, max(1, pieces // size**2), any_way=config.guided))
            )
            yield recent[-1]
            yield from random.choices(recent, k=CPU_REPLAYS if device.type == "cpu" else 0)
            if described:
                yield make_batch(network.tokenizer, random.choice(described).some(pieces).to(device))

    def loss_of(batch: Batch) -> Tensor:
        is_halved = torch.is_autocast_enabled(device.type) or (bfloat16 and batch.features is not None)
        with torch.autocast(device.type, torch.bfloat16, enabled=is_halved):
            return loss(network, batch)

    rate = 1e-4 if config.pretrained else 0.25 / config.width
    fit(network, batches, loss_of, budget, checkpoint, rate=rate, decay=0.1)
    save_puzlm(network, out / "puzlm.safetensors")


def _described(
    describer: Describer, pictures: Sequence[Pixels], out: Path, pieces: int, bfloat16: bool
) -> list[Puzzles]:
    device = describer.mean.device
    backbone = load_backbone(BACKBONE, LAYERS).to(device)
    source = banks(pictures, KEPT_TILE, device, 0)
    if not describer.mean.any():
        random.seed(0)  # a resumed run must scale its features as before
        describer.fit(backbone, cut(next(source), 3, min(120, math.ceil(pieces / 9)), any_way=False).tiles / 255)

    def describe(tiles: Tensor) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            return describer(backbone, tiles)

    return kept_puzzles(out / "puzlm.features", pieces, source, describe)


def fit_tokenizer(tokenizer: Tokenizer, bank: Bank) -> None:
    """Fit the tokens that have no centre yet."""
    config = tokenizer.config
    upright = bank.sizes.new_zeros(16)
    known = int(tokenizer.centres.any(1).sum())
    rounds = math.ceil(PATCHES_PER_TOKEN * (config.vocabulary - known) / (len(upright) * 9 * len(config.kept)))
    cuts = (cut_puzzles(bank, 3, upright, recoloured=0) for _ in range(rounds))
    patches = torch.cat([tokenizer.patches(cut.tiles).flatten(0, 2) for cut in cuts])
    if known:
        tokenizer.fit_centres(patches, known)
    else:
        tokenizer.fit(patches)


def make_batch(tokenizer: Tokenizer, puzzles: Puzzles) -> Batch:
    """Shuffle the pieces, and lose up to a third of them from some puzzles."""
    config = tokenizer.config
    count = puzzles.turns.shape[1]
    sampler = Sampler(len(puzzles.gap), puzzles.gap.device)
    missing = (sampler.uniform(1, count // 3 + 1, 1).long() * sampler.bernoulli(0.3, 1)).expand(-1, count)
    absent = sampler.uniform(0, 1, count).argsort(1) < missing
    tiles = torch.nn.functional.adaptive_avg_pool2d(puzzles.tiles.flatten(1, 2) / 255, config.tile)
    tokens = tokenizer(tiles.unflatten(1, (count, 3))).masked_fill(absent[..., None], config.mask)
    shuffled = sampler.uniform(0, 1, count).argsort(1)
    cells = shuffled.gather(1, reading_order(tokens.take_along_dim(shuffled[..., None], 1), config))
    order = torch.arange(len(cells), device=cells.device)[:, None], cells
    features = Features(puzzles.features[order], puzzles.gap) if puzzles.features.numel() else None
    return Batch(tokens[order], features, cells, puzzles.turns[order], puzzles.lying)


def loss(network: PuzLM, batch: Batch) -> Tensor:
    tokens, features, cells, turns, lying = batch
    reading = network.read(tokens, features)
    present = tokens[..., 0] != network.config.mask
    aligned = ~turns.any(1)
    counted = present & aligned[:, None]
    total = _cross_entropy(network.cell_chances(reading, cells[:, :-1]), cells, counted)
    if not network.config.guided:
        return total
    total = total + PRIOR_LOSS_WEIGHT * _cross_entropy(reading.prior.log_softmax(2), cells, counted)
    from_upright = (turns + lying[:, None]) % 4
    total = total + TURN_LOSS_WEIGHT * _cross_entropy(reading.turned.log_softmax(2), from_upright, present)
    return total + MATE_LOSS_WEIGHT * mate_loss(
        reading.seams, possible_mates(present, aligned), true_mates(cells, turns)
    )


def _cross_entropy(log_chances: Tensor, answers: Tensor, counted: Tensor) -> Tensor:
    return -(log_chances.gather(2, answers[..., None])[..., 0] * counted).sum() / counted.sum().clamp(min=1)
