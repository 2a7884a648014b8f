"""Hand the pieces' tokens and features to PuzLM's encoder."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.arrays import Array
from models.puzlm.features import Features
from models.puzlm.network import PuzLM, Reading
from models.puzlm.tokenizer import reading_order
from pipeline.core.evidence import Evidence


class Encoded(NamedTuple):
    """What the encoder makes of pieces at their given turns. The arrays keep the pieces in the order given."""

    reading: Reading
    order: Array  # in which the pieces were read
    prior: Array  # (pieces, cells) log-chances
    seams: Array  # (pieces, side, pieces, side), sides numbered as they face
    ways_up: Array  # (pieces, turn): log-chances that this further turn would stand each piece upright


@torch.inference_mode()
def read(network: PuzLM, evidence: Evidence, turns: Array, cell_count: int) -> Encoded:
    """Read the pieces every way round, since each view rounds the patches to other tokens and errs in its own way."""
    assert evidence.tokens is not None
    count = len(turns)
    size = math.isqrt(cell_count)
    views = np.arange(evidence.tokens.shape[1])[:, None]
    shown = np.arange(count), views // 4 * 4 + (turns + views) % 4
    tokens = torch.from_numpy(evidence.tokens[shown]).long()
    orders = reading_order(tokens, network.config)

    def in_order(values: Tensor, missing: int) -> Tensor:
        blank = values.new_full((len(views), cell_count - count, *values.shape[2:]), missing)
        return torch.cat([values[torch.from_numpy(views), orders], blank], 1)

    features = None
    if evidence.features is not None:
        patches = in_order(torch.from_numpy(evidence.features[shown]), 0)
        features = Features(patches, torch.full((len(views),), evidence.gap))
    reading = network.read(in_order(tokens, network.config.mask), features)

    seams = []
    priors = []
    votes = []
    for view, steps in enumerate(orders.argsort(1).numpy()):
        # Where each direction, cell and turn of the plain view lies in this one.
        sign = -1 if view // 4 % 2 else 1
        grid = np.arange(cell_count).reshape(size, size)
        ways = sign * (np.arange(4) + view) % 4
        cells = np.rot90(grid[:, ::sign], view).ravel()
        sides = (4 * steps[:, None] + ways).ravel()
        seams.append(reading.seams[view].numpy()[np.ix_(sides, sides)].reshape(count, 4, count, 4))
        priors.append(reading.prior[view].log_softmax(1).numpy()[np.ix_(steps, cells)])
        votes.append(reading.turned[view].log_softmax(1).numpy()[np.ix_(steps, ways)])
    ways_up = np.mean(votes, axis=0)[:, -np.arange(4) % 4]
    first = Reading(*(part[:1] for part in reading))
    return Encoded(first, orders[0].numpy(), np.mean(priors, axis=0), np.mean(seams, axis=0), ways_up)
