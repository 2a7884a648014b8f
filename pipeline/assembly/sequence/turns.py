"""PuzLM takes upright pieces, so their turns are settled first, and then which way is up."""

import numpy as np
import torch

from models.arrays import Array
from models.puzlm.network import PuzLM
from pipeline.assembly.sequence.reading import read
from pipeline.assembly.sequence.search import search

WIDTH = 400


def settle_turns(alone: Array, seams: Array, any_way_up: bool) -> tuple[Array, Array]:
    """The best turn of each piece, and the chance that it is right (if `any_way_up`, relative to the others)."""
    layouts = search(alone, seams, WIDTH)
    offsets = (layouts.turns - layouts.turns[0]) % 4
    agrees = offsets == (_commonest(offsets)[:, None] if any_way_up else 0)
    return layouts.turns[0], layouts.chances() @ agrees


def way_up(network: PuzLM, tokens: Array, turns: Array, cell_count: int) -> int:
    """The further turn that stands the whole picture upright, judged from all four ways round."""
    shown = np.stack([tokens[np.arange(len(turns)), (turns + turn) % 4] for turn in range(4)])
    reading, _ = read(network, shown, cell_count)
    turned = reading.turned[:, : len(turns)].log_softmax(2).sum(1)
    return int(torch.stack([turned[view].flip(0).roll(view + 1) for view in range(4)]).sum(0).argmax())


def turned_seams(seams: Array, turns: Array) -> Array:
    """The same seams, with each piece's sides numbered as they face after its turn."""
    piece, side = np.arange(len(turns))[:, None], (np.arange(4) - turns[:, None]) % 4
    return seams[piece, side][:, :, piece, side]


def _commonest(turns: Array) -> Array:
    return (turns[..., None] == np.arange(4)).sum(axis=1).argmax(axis=1)
