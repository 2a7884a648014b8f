"""PuzLM takes upright pieces, so their turns are settled first."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.sequence.search import search
from pipeline.assembly.settings import ASSEMBLY


def settle_turns(cell_odds: Array, seams: Array, any_way_up: bool) -> tuple[Array, Array]:
    """The best turn of each piece, and the chance that it is right (if `any_way_up`, relative to the others)."""
    layouts = search(cell_odds, seams, ASSEMBLY.turn_beam)
    offsets = (layouts.turns - layouts.turns[0]) % 4
    agrees = offsets == (_mode(offsets)[:, None] if any_way_up else 0)
    return layouts.turns[0], layouts.chances() @ agrees


def turned_seams(seams: Array, turns: Array) -> Array:
    """The same seams, with each piece's sides numbered as they face after its turn."""
    piece = np.arange(len(turns))[:, None]
    side = (np.arange(4) - turns[:, None]) % 4
    return seams[piece, side][:, :, piece, side]


def _mode(turns: Array) -> Array:
    return (turns[..., None] == np.arange(4)).sum(axis=1).argmax(axis=1)
