"""Weigh PuzLM against the other evidence, and let its decoder place upright pieces."""

from typing import NamedTuple

import numpy as np
import torch

from models.arrays import Array
from models.puzlm.decoding import beam_search
from models.puzlm.network import PuzLM, facing_scores
from pipeline.assembly.sequence.reading import Opinion
from pipeline.assembly.sequence.search import against_swaps, search

SEARCH_WIDTH = 1000
GUIDES = 96
BEAM_WIDTH = 16
SEAM_COST = 0.15  # without it, the gaps that missing pieces leave drift to the corners, where they cost fewest seams


class Mix(NamedTuple):
    """Weights that make the signals, which overlap, add up to calibrated log-odds."""

    seams: float
    token_seams: float
    prior: float  # the encoder's guess at each piece's cell
    decoder: float


TOKENS_ALONE = Mix(seams=0, token_seams=0.55, prior=0.05, decoder=0.05)
WITH_EVIDENCE = Mix(seams=0.5, token_seams=0, prior=0.09, decoder=0.03)


def decode(network: PuzLM, opinion: Opinion, alone: Array, seams: Array, mix: Mix) -> tuple[Array, Array]:
    """The cell of each upright piece and its chance, from the encoder's opinion, `alone` and `seams`."""
    count, order = len(alone), opinion.order
    alone = alone + mix.prior * opinion.prior
    seams = mix.seams * seams + mix.token_seams * opinion.seams - SEAM_COST
    guides = search(alone[..., None], seams, SEARCH_WIDTH).cells[:GUIDES]
    beside = facing_scores(torch.tensor(seams[order][:, :, order].reshape(4 * count, -1), dtype=torch.float32))
    cells, scores = beam_search(
        network,
        opinion.reading,
        torch.tensor(alone[order], dtype=torch.float32),
        beside,
        torch.from_numpy(guides[:, order]),
        weight=mix.decoder,
        width=BEAM_WIDTH,
    )
    layouts = cells.numpy()[:, np.argsort(order)]
    agreement = scores.softmax(0).numpy() @ (layouts == layouts[0])
    return layouts[0], np.minimum(agreement, against_swaps(layouts[0], alone, seams))
