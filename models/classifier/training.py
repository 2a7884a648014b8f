"""Train the classifier: the head on a frozen backbone, then, if the config says so, both together."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from tqdm import tqdm

from models.arrays import Pixels
from models.classifier.backbone import Backbone, load_backbone
from models.classifier.config import CONFIGS, SHIPPED, Config, Sizes
from models.classifier.download import REPORT_SECONDS
from models.classifier.examples import LabelledPuzzle, Shortlister, Source
from models.classifier.metrics import Metrics
from models.classifier.network import Classifier, load_classifier, save_classifier
from models.classifier.phases import FINE_TUNED, FROZEN, LOW_RANK, Trainer
from models.classifier.real import some_pieces
from models.classifier.rendered import render_puzzle
from models.devices import training_device
from models.errors import TrainingError
from models.training import Budget
from models.weights import fill

Item = TypeVar("Item")

HELD_OUT = 0.2
PICTURES_PER_REAL = 3  # rendered puzzles to each draw from the labelled ones


def train(
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    *,
    shortlister: Shortlister,
    sizes: Sizes = "shipped",
    backbone: str | None = None,
    fine_tune: float | None = None,
    labelled: Sequence[LabelledPuzzle] = (),
    start: Path | None = None,
    rate: float = FROZEN.rate,
    bfloat16: bool = False,
) -> Metrics:
    """Write out/classifier.safetensors, and return its figures on the pictures that were held out.

    `backbone` and `fine_tune` replace those of the config that `sizes` names. `start` is a weights file of the same
    sizes, which training begins with. `rate` is the learning rate of the first phase.
    """
    config = CONFIGS[sizes]
    config = replace(
        config, backbone=backbone or config.backbone, fine_tune=config.fine_tune if fine_tune is None else fine_tune
    )
    if not 0 <= config.fine_tune < 1:
        raise TrainingError(f"fine_tune is a share of the budget, not {fine_tune}. Give one from 0 to below 1.")
    torch.manual_seed(0)
    device = training_device()
    learnt, held_out = _sources(pictures, labelled, config.view)
    network = Classifier(config, _load_backbone_with_bar(config)).to(device)
    if start:
        _begin_from(start, network)
    batch = budget.batch or _default_batch(config, device)
    trainer = Trainer(network, learnt, held_out, shortlister, batch, out, bfloat16)
    metrics = trainer.run(FROZEN._replace(rate=rate), _share(budget, 1 - config.fine_tune))
    if config.fine_tune:
        metrics = trainer.run(LOW_RANK if config.rank else FINE_TUNED, _share(budget, config.fine_tune))
    save_classifier(network, out / "classifier.safetensors")
    return metrics


def split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Whole pictures to learn from, and others to validate on. A single one is learnt from."""
    order = np.random.default_rng(86).permutation(len(items))
    held = min(math.ceil(HELD_OUT * len(items)), max(len(items) - 1, 0))
    return [items[i] for i in order[held:]], [items[i] for i in order[:held]]


def _sources(
    pictures: Sequence[Pixels], labelled: Sequence[LabelledPuzzle], view: int
) -> tuple[list[Source], list[Source]]:
    sides: tuple[list[Source], list[Source]] = [], []
    for side, indices, puzzles in zip(sides, split(range(len(pictures))), split(labelled), strict=True):
        side += [partial(some_pieces, puzzle) for puzzle in puzzles]
        if side is sides[0] and puzzles:
            side *= max(1, len(indices) // (PICTURES_PER_REAL * len(puzzles)))
        side += [partial(render_puzzle, pictures, index, view) for index in indices]
    if not sides[1]:
        raise TrainingError("The classifier is checked on pictures that it never learnt from. Give it at least two.")
    return sides


def _begin_from(start: Path, network: Classifier) -> None:
    earlier = dict(load_classifier(start, merged=False).named_children())
    for name, part in network.named_children():
        if name in earlier and part is not network.backbone:
            fill(part, earlier[name].state_dict(), start)


def _default_batch(config: Config, device: torch.device) -> int:
    """Memory grows with the patches of a view and the width of a token."""
    at_shipped_size = 64 if device.type == "cuda" else 8
    return max(2, at_shipped_size * SHIPPED.view**2 * SHIPPED.width // (config.view**2 * config.width))


def _share(budget: Budget, share: float) -> Budget:
    return replace(budget, minutes=budget.minutes * share, steps=budget.steps and math.ceil(budget.steps * share))


def _load_backbone_with_bar(config: Config) -> Backbone:
    with tqdm(desc="Downloading DINOv2", unit="B", unit_scale=True, leave=False, delay=REPORT_SECONDS) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return load_backbone(config.backbone, config.layers, show)
