"""Weigh PuzLM against the other evidence, and let its decoder place upright pieces."""

from typing import NamedTuple

import numpy as np
import torch

from models.arrays import Array
from models.puzlm.decoding import beam_search
from models.puzlm.network import PuzLM, facing_scores
from pipeline.assembly.sequence.reading import Encoded
from pipeline.assembly.sequence.search import against_swaps, search
from pipeline.assembly.settings import ASSEMBLY
from pipeline.core.evidence import Evidence


class Weights(NamedTuple):
    """Weights that make the signals, which overlap, add up to calibrated log-odds."""

    seams: float
    own_seams: float  # PuzLM's scores of pairs
    prior: float  # the encoder's guess at each piece's cell
    decoder: float


TOKENS_ALONE = Weights(seams=0, own_seams=0.35, prior=0.1, decoder=0.04)
WITH_SEAMS = Weights(seams=0.6, own_seams=0, prior=0.2, decoder=0.15)
WITH_FEATURES = Weights(seams=0.28, own_seams=0.24, prior=0.36, decoder=0.08)
WITH_WIDE_GAPS = Weights(seams=0.33, own_seams=0.33, prior=0.33, decoder=0.06)
GAPS = 0.2, 0.5  # in tiles, at which those two hold
WITH_PICTURE = Weights(seams=0.5, own_seams=0, prior=0.09, decoder=0.03)  # PuzLM never learnt the seams of tabs


def weights_for(evidence: Evidence) -> Weights:
    if evidence.placement is not None:
        return WITH_PICTURE
    if evidence.seams is None:
        return TOKENS_ALONE
    if evidence.features is None:
        return WITH_SEAMS
    pairs = zip(WITH_FEATURES, WITH_WIDE_GAPS, strict=True)
    return Weights(*(float(np.interp(evidence.gap, GAPS, pair)) for pair in pairs))


def decode(network: PuzLM, encoded: Encoded, cell_odds: Array, seams: Array, weights: Weights) -> tuple[Array, Array]:
    """The cell of each upright piece and its chance, from the encoder's output, `cell_odds` and `seams`."""
    count = len(cell_odds)
    order = encoded.order
    cell_odds = cell_odds + weights.prior * encoded.prior
    seams = weights.seams * seams + weights.own_seams * encoded.seams - ASSEMBLY.seam_cost
    guides = search(cell_odds[..., None], seams, ASSEMBLY.search_beam).cells[: ASSEMBLY.guides]
    beside = facing_scores(torch.tensor(seams[order][:, :, order].reshape(4 * count, -1), dtype=torch.float32))
    cells, scores = beam_search(
        network,
        encoded.reading,
        torch.tensor(cell_odds[order], dtype=torch.float32),
        beside,
        torch.from_numpy(guides[:, order]),
        weight=weights.decoder,
        width=ASSEMBLY.decoder_beam,
    )
    layouts = cells.numpy()[:, np.argsort(order)]
    agreement = scores.softmax(0).numpy() @ (layouts == layouts[0])
    return layouts[0], np.minimum(agreement, against_swaps(layouts[0], cell_odds, seams))
