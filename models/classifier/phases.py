"""The two phases of training: epochs, validation and early stopping."""

import copy
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.classifier.config import CANDIDATES
from models.classifier.examples import Batch, Example, Shortlister, Source, batch_of, hard_examples, mixed
from models.classifier.metrics import Metrics, both_losses, measure
from models.classifier.network import Classifier, predict
from models.training import Budget, fit

PATIENCE_EPOCHS = 4  # epochs without a better validation loss
VALIDATION_PUZZLES = 16


class Phase(NamedTuple):
    name: str
    trains_backbone: bool
    rate: float
    epochs: int
    batch_share: float  # a whole backbone that learns needs the memory


FROZEN = Phase("frozen", False, 1e-3, 150, 1)
FINE_TUNED = Phase("fine-tuned", True, 5e-6, 40, 0.25)
LOW_RANK = Phase("fine-tuned", True, 1e-3, 40, 1)


class Best(NamedTuple):
    loss: float
    metrics: Metrics
    state: dict[str, Tensor]


@dataclass
class Trainer:
    """An epoch draws one puzzle from each source.

    A phase stops early, and leaves the network at the best validation loss of all phases so far.
    """

    network: Classifier
    learnt: Sequence[Source]
    held_out: Sequence[Source]
    shortlister: Shortlister
    batch: int
    out: Path
    bfloat16: bool = False
    best: Best | None = None

    def run(self, phase: Phase, budget: Budget) -> Metrics:
        self.network.backbone.requires_grad_(False)
        (self.network.updates or self.network.backbone).requires_grad_(phase.trains_backbone)
        checkpoint = self.out / f"classifier-{phase.name}.checkpoint"
        fit(self.network, partial(self._batches, phase), self._loss, budget, checkpoint, rate=phase.rate)
        best = self._check()
        self.network.load_state_dict(best.state)
        return best.metrics

    def _batches(self, phase: Phase, seed: int) -> Iterator[Batch]:
        size = max(2, round(self.batch * phase.batch_share))
        stale = 0
        for epoch in range(phase.epochs):
            key = [1 + phase.trains_backbone, seed, epoch]
            rng = np.random.default_rng(key)
            order = rng.permutation(len(self.learnt)).tolist()
            puzzles = (hard_examples(self.learnt[index], self.shortlister, [*key, index]) for index in order)
            for examples in mixed(puzzles, size, rng):
                yield batch_of(examples, self.network.config.candidates, rng, self.network.device)
            before = self.best
            stale = stale + 1 if self._check() is before else 0
            if stale == PATIENCE_EPOCHS:
                return

    def _loss(self, batch: Batch) -> Tensor:
        """Each part must do well alone too, or the one that learns rendered pieces fastest would carry the other."""
        first = torch.zeros(len(batch.pieces), dtype=torch.long, device=batch.pieces.device)
        with torch.autocast(first.device.type, torch.bfloat16, enabled=self.bfloat16 or torch.is_autocast_enabled()):
            parts = self.network.part_logits(*batch, self.network.config.turns)
        return torch.stack([both_losses(predict(each, first), first, first) for each in (*parts, parts.mean(0))]).mean()

    @cached_property
    def _validation(self) -> list[Example]:
        sources = enumerate(self.held_out[:VALIDATION_PUZZLES])
        return [each for index, source in sources for each in hard_examples(source, self.shortlister, [0, index])]

    def _check(self) -> Best:
        loss, metrics = validate(self.network, self._validation, self.batch)
        print(f"validation loss {loss:.4f}  {metrics}", file=sys.stderr, flush=True)
        if not self.best or loss < self.best.loss:
            self.best = Best(loss, metrics, copy.deepcopy(self.network.state_dict()))
        return self.best


@torch.no_grad()
def validate(network: Classifier, examples: Sequence[Example], size: int) -> tuple[float, Metrics]:
    """Loss and figures at all four turns, the same way every time."""
    training = network.training
    rng = np.random.default_rng(0)
    network.eval()
    batches = (
        batch_of(examples[at : at + size], CANDIDATES, rng, network.device) for at in range(0, len(examples), size)
    )
    logits = torch.cat([network.logits(*batch) for batch in batches])
    network.train(training)
    first = torch.zeros(len(logits), dtype=torch.long, device=logits.device)
    return float(both_losses(predict(logits, first), first, first)), measure(predict(logits), first, first)
