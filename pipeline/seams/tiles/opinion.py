"""PuzLM's opinion of the seams, for more tiles than its decoder can place."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.arrays import Array
from models.puzlm.features import Features
from models.puzlm.guided import GuidedPuzLM
from models.puzlm.network import PuzLM
from pipeline.board import Grid
from pipeline.core.evidence import Evidence
from pipeline.seams.settings import SEAMS


@torch.inference_mode()
def with_opinion(evidence: Evidence, network: PuzLM, tokens: Array, features: Array) -> Evidence:
    """`tokens` and `features` are of one view, the tiles as they lie."""
    assert evidence.seams is not None and isinstance(network, GuidedPuzLM)
    seen = Features(torch.from_numpy(features).transpose(0, 1), torch.tensor([evidence.gap]))
    states, seams = network.encode(torch.from_numpy(tokens).long().transpose(0, 1), seen)
    odds = SEAMS.puzlm_seam_weight * seams[0].numpy()
    if evidence.upright and evidence.grid:
        odds += SEAMS.puzlm_place_weight * _neighbourly(
            network.places(states[0], 25).softmax(1).view(-1, 5, 5), evidence.grid
        )
    listed = evidence.seams
    return replace(
        evidence,
        seams=replace(listed, odds=SEAMS.edge_network_weight * listed.odds + odds[listed.rows(), listed.columns]),
    )


def _neighbourly(places: Tensor, grid: Grid) -> Array:
    """(sides, sides): log-odds that two upright tiles meet, from where in the picture each seems to belong."""
    cells = functional.interpolate(places[None], tuple(grid), mode="bilinear")[0].numpy()
    cells /= cells.mean(axis=0)
    cells /= cells.mean(axis=(1, 2), keepdims=True)
    odds = np.zeros((len(cells), 4, len(cells), 4), np.float32)
    for side, ours, theirs in ((1, cells[:, :, :-1], cells[:, :, 1:]), (2, cells[:, :-1], cells[:, 1:])):
        if ours.size:
            odds[:, side, :, (side + 2) % 4] = np.log(np.tensordot(ours, theirs, ((1, 2), (1, 2))) / ours[0].size)
    table = odds.reshape(4 * len(cells), -1)
    return table + table.T
