"""Beam search over BART's decoder: one piece a step, no cell twice, other evidence added as it goes."""

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from models.puzlm.network import PuzLM, Reading, neighbour_table


@torch.inference_mode()
def beam_search(
    network: PuzLM, reading: Reading, alone: Tensor, beside: Tensor, guides: Tensor, *, weight: float, width: int
) -> tuple[Tensor, Tensor]:
    """The (layouts, pieces) cells that were found for one puzzle, best first, and their scores.

    Pieces are in reading order; missing ones come last and are left out. A layout scores `weight` times the decoder's
    log-chance, plus `alone[piece, cell]`, plus `beside[piece, other, direction]` for each pair of neighbours.

    Reading order jumps about the board, so a good layout can look poor until its last pieces close the seams. The
    (layouts, pieces) `guides` are therefore followed to the end, beside the `width` best of the rest.
    """
    count, cell_count = alone.shape
    neighbours = neighbour_table(cell_count, alone.device)
    cells = torch.zeros(1, 0, dtype=torch.long)
    scores = torch.zeros(1)
    guide_rows = torch.zeros(len(guides), dtype=torch.long)
    past = EncoderDecoderCache(DynamicCache(), DynamicCache())
    for piece in range(count):
        seams = beside[piece, :piece].flatten() @ neighbours[cells].flatten(1, 2)
        chances = network.cell_chances(reading, cells, past)[:, 0]
        totals = (scores[:, None] + weight * chances + alone[piece] + seams).scatter(1, cells, -torch.inf).flatten()
        best = totals.topk(min(width, len(cells) * (cell_count - piece))).indices
        kept, rows = torch.cat([guide_rows * cell_count + guides[:, piece], best]).unique(return_inverse=True)
        guide_rows = rows[: len(guides)]
        parents = kept // cell_count
        cells = torch.cat([cells[parents], kept[:, None] % cell_count], 1)
        scores = totals[kept]
        past.reorder_cache(parents)  # type: ignore[arg-type]
    order = scores.argsort(descending=True, stable=True)
    return cells[order], scores[order]
