"""Weigh PuzLM against the other evidence, and let its decoder place upright pieces."""

from typing import NamedTuple

import numpy as np
import torch

from models.arrays import Array
from models.puzlm.decoding import beam_search
from models.puzlm.network import PuzLM, facing_scores
from pipeline.assembly.sequence.reading import read, token_scores
from pipeline.assembly.sequence.search import Layouts, search

SEARCH_WIDTH = 500


class Mix(NamedTuple):
    """Weights that make the signals, which overlap, add up to calibrated log-odds; and the beam's size."""

    seams: float
    token_seams: float
    prior: float  # the encoder's guess at each piece's cell
    decoder: float
    guides: int
    width: int


TOKENS_ALONE = Mix(seams=0, token_seams=0.3, prior=0, decoder=0.6, guides=0, width=64)
WITH_EVIDENCE = Mix(seams=0.7, token_seams=0.0, prior=0.2, decoder=0.2, guides=48, width=8)


def decode(network: PuzLM, tokens: Array, alone: Array, seams: Array, mix: Mix) -> Layouts:
    """Layouts of upright pieces from their (pieces, length) tokens, (pieces, cells) scores and seams."""
    count, cell_count = alone.shape
    reading, (order,) = read(network, tokens[None], cell_count)
    prior, token_seams = token_scores(reading, order)
    alone, seams = alone + mix.prior * prior, mix.seams * seams + mix.token_seams * token_seams
    guides = np.zeros((0, count), np.int64)
    if mix.guides:
        guides = search(alone[..., None], seams, SEARCH_WIDTH).cells[: mix.guides]
    beside = facing_scores(torch.tensor(seams[order][:, :, order].reshape(4 * count, -1), dtype=torch.float32))
    cells, scores = beam_search(
        network,
        reading,
        torch.tensor(alone[order], dtype=torch.float32),
        beside,
        torch.from_numpy(guides[:, order]),
        weight=mix.decoder,
        width=mix.width,
    )
    return Layouts(cells.numpy()[:, np.argsort(order)], np.zeros(cells.shape, int), scores.numpy())
