"""Train the classifier: the head on a frozen backbone, then, if the config says so, both together."""

import copy
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from models.arrays import Pixels
from models.classifier.backbone import load_backbone
from models.classifier.config import SHIPPED, Config
from models.classifier.download import OnDownload
from models.classifier.examples import Batch, Examples
from models.classifier.metrics import Metrics, both_losses, measure
from models.classifier.network import Classifier, load_classifier, predict, save_classifier
from models.classifier.real import LabelledPuzzle, RealExamples
from models.classifier.rendered import RenderedExamples
from models.training import Budget, fit
from models.weights import best_device, fill

Item = TypeVar("Item")

HELD_OUT = 0.2
PATIENCE = 4  # epochs without a better validation loss
VALIDATION_BATCHES = 16
FROZEN = {"rate": 1e-3, "epochs": 150}
FINE_TUNED = {"rate": 5e-6, "epochs": 40}


def train(
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    *,
    config: Config = SHIPPED,
    labelled: Sequence[LabelledPuzzle] = (),
    start: Path | None = None,
    on_download: OnDownload | None = None,
) -> Metrics:
    """Write out/classifier.safetensors, and return its figures on the pictures that were held out.

    `start` is a weights file of the same sizes whose head training begins with.
    """
    torch.manual_seed(0)
    device = best_device()
    learnt, held_out = _examples(pictures, labelled, config, device)
    network = Classifier(config, load_backbone(config.backbone, config.layers, on_download)).to(device)
    if start:
        fill(network.head, load_classifier(start).head.state_dict(), start)
    batch = budget.batch or _default_batch(config, device)
    network.backbone.requires_grad_(False)
    phase = Phase(network, learnt, held_out, batch)
    metrics = phase.run(_share(budget, 1 - config.fine_tune), out / "classifier-frozen.checkpoint", **FROZEN)
    if config.fine_tune:
        network.backbone.requires_grad_(True)
        phase.batch = max(2, batch // 4)
        metrics = phase.run(_share(budget, config.fine_tune), out / "classifier-tuned.checkpoint", **FINE_TUNED)
    save_classifier(network, out / "classifier.safetensors")
    return metrics


def split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Whole pictures to learn from, and others to validate on. A single one is learnt from."""
    order = np.random.default_rng(86).permutation(len(items))
    held = min(math.ceil(HELD_OUT * len(items)), max(len(items) - 1, 0))
    return [items[i] for i in order[held:]], [items[i] for i in order[:held]]


class Phase:
    """Epochs of training that stop early, and leave the network at the best validation loss seen so far."""

    def __init__(self, network: Classifier, learnt: list[Examples], held_out: list[Examples], batch: int) -> None:
        self.network, self.learnt, self.held_out, self.batch = network, learnt, held_out, batch
        self.validation_batch = batch
        self.best: tuple[float, Metrics, dict[str, Tensor]] | None = None

    def run(self, budget: Budget, checkpoint: Path, rate: float, epochs: float) -> Metrics:
        fit(self.network, lambda seed: self._batches(seed, int(epochs)), self._loss, budget, checkpoint, rate=rate)
        self._improved()
        assert self.best
        _, metrics, state = self.best
        self.network.load_state_dict(state)
        return metrics

    def _batches(self, seed: int, epochs: int) -> Iterator[tuple[Examples, Batch]]:
        torch.manual_seed(seed)
        stale = 0
        for _ in range(epochs):
            draws = [(examples, items) for examples in self.learnt for items in _shuffled(examples, self.batch)]
            for index in torch.randperm(len(draws)).tolist():
                examples, items = draws[index]
                yield examples, examples.batch(items)
            stale = 0 if self._improved() else stale + 1
            if stale == PATIENCE:
                return

    def _loss(self, drawn: tuple[Examples, Batch]) -> Tensor:
        examples, batch = drawn
        prediction = self.network(batch.pieces, batch.cells, batch.crop_labels)
        examples.mine(batch, prediction.crop_scores)
        return both_losses(prediction, batch.crop_labels, batch.angle_labels)

    def _improved(self) -> bool:
        loss, metrics = validate(self.network, self.held_out, self.validation_batch)
        print(f"validation loss {loss:.4f}  {metrics}", file=sys.stderr, flush=True)
        if self.best and not loss < self.best[0]:
            return False
        self.best = loss, metrics, copy.deepcopy(self.network.state_dict())
        return True


@torch.no_grad()
def validate(network: Classifier, held_out: Sequence[Examples], size: int) -> tuple[float, Metrics]:
    """Loss and figures, on the same questions every time."""
    training, device, answered = network.training, held_out[0].device, []
    network.eval()
    with torch.random.fork_rng([] if device.type == "cpu" else [0], device_type=device.type):
        torch.manual_seed(1)
        for examples in held_out:
            for items in _shuffled(examples, size)[:VALIDATION_BATCHES]:
                batch = examples.batch(items)
                answered.append((network.logits(batch.pieces, batch.cells), batch.crop_labels, batch.angle_labels))
    network.train(training)
    logits, crops, angles = (torch.cat(column) for column in zip(*answered, strict=True))
    return float(both_losses(predict(logits, crops), crops, angles)), measure(predict(logits), crops, angles)


def _examples(
    pictures: Sequence[Pixels], labelled: Sequence[LabelledPuzzle], config: Config, device: torch.device
) -> tuple[list[Examples], list[Examples]]:
    sides: tuple[list[Examples], list[Examples]] = [], []
    for side, own_pictures, puzzles in zip(sides, split(pictures), split(labelled), strict=True):
        if own_pictures:
            side.append(RenderedExamples(own_pictures, config.view, device))
        if puzzles:
            side.append(RealExamples(puzzles, device))
    if not sides[1]:
        raise ValueError("The classifier needs two pictures or two labelled puzzles, so that one can be held out.")
    return sides


def _shuffled(examples: Examples, size: int) -> tuple[Tensor, ...]:
    return torch.randperm(len(examples)).to(examples.device).split(size)


def _default_batch(config: Config, device: torch.device) -> int:
    """Memory grows with the patches of a view and the width of a token."""
    at_shipped_size = 64 if device.type == "cuda" else 16
    return max(2, at_shipped_size * SHIPPED.view**2 * SHIPPED.width // (config.view**2 * config.width))


def _share(budget: Budget, share: float) -> Budget:
    return replace(budget, minutes=budget.minutes * share, steps=budget.steps and math.ceil(budget.steps * share))
