"""The loop that every network trains with: a budget, a schedule, and checkpoints that resume."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

Batch = TypeVar("Batch")

CHECKPOINT_SECONDS = 60
REPORT_SECONDS = 15
WARM_UP = 0.03  # share of the budget


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever limit comes first, and the learning rate falls to meet it."""

    minutes: float = 60
    steps: int | None = None
    batch: int | None = None  # None: the network's own choice for the device
    workers: int = 0  # processes that render batches

    def spent(self, steps: int, seconds: float) -> float:
        return max(seconds / (60 * self.minutes), steps / self.steps if self.steps else 0)


def fit(
    network: torch.nn.Module,
    batches: Callable[[int], Iterable[Batch]],
    loss_of: Callable[[Batch], torch.Tensor],
    budget: Budget,
    checkpoint: Path,
    *,
    rate: float,
    decay: float = 0.02,
    rate_shares: Mapping[torch.Tensor, float] | None = None,
    on_checkpoint: Callable[[], None] | None = None,
) -> None:
    """Train with AdamW until the budget is spent, going on from `checkpoint` if it exists.

    `batches` is given the steps done so far as a seed, so that a resumed run sees new data. `rate_shares` slows
    some parameters down.
    """
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    device = trained[0].device
    kinds: dict[tuple[float, float], list[torch.Tensor]] = {}
    for parameter in trained:
        kinds.setdefault(((rate_shares or {}).get(parameter, 1), decay * (parameter.ndim > 1)), []).append(parameter)
    groups = [{"params": own, "share": share, "weight_decay": loss} for (share, loss), own in kinds.items()]
    optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    is_halved = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    step, seconds = _resume(network, optimizer, checkpoint)
    network.train()
    start = time.monotonic() - seconds
    saved = seconds
    reported = seconds
    losses = []
    for batch in batches(step):
        seconds = time.monotonic() - start
        spent = budget.spent(step, seconds)
        if spent >= 1:
            break
        schedule = min(0.05 + spent / WARM_UP, 1) * (0.505 + 0.495 * math.cos(math.pi * spent))
        for group in optimizer.param_groups:
            group["lr"] = rate * schedule * group.get("share", 1)
        with torch.autocast(device.type, torch.bfloat16, enabled=is_halved):
            loss = loss_of(batch)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 5)
        optimizer.step()
        step += 1
        losses.append(loss.detach())
        if seconds - reported > REPORT_SECONDS:
            print(f"step {step}, {spent:.0%}: loss {torch.stack(losses).mean():.4f}", file=sys.stderr, flush=True)
            reported = seconds
            losses = []
        if seconds - saved > CHECKPOINT_SECONDS:
            _save(network, optimizer, step, seconds, checkpoint)
            saved = seconds
            if on_checkpoint:
                on_checkpoint()
    _save(network, optimizer, step, seconds, checkpoint)
    network.eval()


def _save(network: torch.nn.Module, optimizer: torch.optim.Optimizer, step: int, seconds: float, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    torch.save({"network": network.state_dict(), "optimizer": optimizer.state_dict(), "at": (step, seconds)}, partial)
    partial.replace(path)


def _resume(network: torch.nn.Module, optimizer: torch.optim.Optimizer, path: Path) -> tuple[int, float]:
    if not path.exists():
        return 0, 0.0
    saved = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(saved["network"])
    optimizer.load_state_dict(saved["optimizer"])
    return saved["at"]
