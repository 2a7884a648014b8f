"""PuzLM as published: a BART that reads the tokens and writes one cell for each piece."""

import math
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import BartConfig, BartModel

from models.puzlm.config import SIZES, Config
from models.puzlm.features import Features
from models.puzlm.tokenizer import Tokenizer, serialise
from models.tiling.mates import IMPOSSIBLE

# Each grid has cell symbols of its own: the count of pieces -> its first symbol.
FIRST_CELL = {size**2: sum(smaller**2 for smaller in SIZES if smaller < size) for size in SIZES}
CELL_SYMBOLS = sum(FIRST_CELL)


class Reading(NamedTuple):
    """What the encoder made of some puzzles. The published model gives only the memory, and zeros for the rest."""

    memory: Tensor  # (puzzles, length, width): what the decoder attends to
    cues: Tensor  # (puzzles, pieces, width): added to the decoder's input at each piece's step
    seams: Tensor  # (puzzles, pieces * 4, pieces * 4): log-odds that two sides are mates
    prior: Tensor  # (puzzles, pieces, cells): logits of each piece's cell, before any is placed
    turned: Tensor  # (puzzles, pieces, 4): logits of how many turns from upright each piece is shown


class PuzLM(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = Tokenizer(config)
        self.bart = BartModel(_bart_config(config))
        self.cell_head = nn.Linear(config.width, CELL_SYMBOLS)
        self.seam_weight = nn.Parameter(torch.tensor(0.7))
        self.token_table = nn.Embedding(0 if config.guided else config.separator + 1, config.width)
        nn.init.normal_(self.token_table.weight, std=0.02)

    def read(self, tokens: Tensor, features: Features | None = None) -> Reading:
        """Encode (puzzles, pieces, length) super-tokens, in reading order. Only a sighted model takes features."""
        separator = tokens.new_full((), self.config.separator) if self.config.separators else None
        memory = self.bart.encoder(inputs_embeds=self.token_table(serialise(tokens, separator))).last_hidden_state
        puzzles, count = tokens.shape[:2]
        shapes = (count, self.config.width), (4 * count, 4 * count), (count, count), (count, 4)
        return Reading(memory, *(torch.zeros(puzzles, *shape, device=tokens.device) for shape in shapes))

    def cell_chances(self, reading: Reading, cells: Tensor, past: Any = None) -> Tensor:
        """Log-chances (rows, steps, cells) for each piece, given the (rows, placed) `cells` of those before it.

        The steps run up to the first piece that is not yet placed; with `past`, a transformers cache of the
        earlier steps, there is only that one. A reading of one puzzle serves any number of rows.
        """
        count = reading.prior.shape[1]
        first = FIRST_CELL[count]
        end = cells.shape[1] + 1
        steps = slice(0 if past is None else end - 1, end)
        previous = nn.functional.pad(cells + first, (1, 0), value=CELL_SYMBOLS)[:, steps]
        inputs = self.bart.decoder.embed_tokens(previous) + reading.cues[:, steps]
        memory = reading.memory.expand(len(cells), -1, -1)
        # By position, because transformers has renamed the cache argument.
        states = self.bart.decoder(None, None, memory, None, past, inputs, use_cache=past is not None)
        logits = self.cell_head(states.last_hidden_state)[..., first : first + count].float() + reading.prior[:, steps]
        index = torch.arange(end, device=cells.device)
        earlier = (index[:-1] < index[steps, None]).float()
        taken = (cells[..., None] == torch.arange(count, device=cells.device)).float()
        with torch.autocast(cells.device.type, enabled=False):
            facing = facing_scores(reading.seams)[:, steps, : end - 1] * earlier[..., None]
            beside = facing.flatten(2) @ neighbour_table(count, cells.device)[cells].flatten(1, 2)
            return (logits + self.seam_weight * beside + IMPOSSIBLE * (earlier @ taken)).log_softmax(2)


def facing_scores(seams: Tensor) -> Tensor:
    """(..., piece, other, direction): that `other` lies in that direction from `piece`, both as they are shown."""
    by_side = seams.unflatten(-1, (-1, 4)).unflatten(-3, (-1, 4))
    return by_side.roll(2, -1).diagonal(dim1=-3, dim2=-1)


@cache
def neighbour_table(count: int, device: torch.device) -> Tensor:
    """(other, direction, cell): 1 where the `other` cell lies in that direction from `cell`."""
    with torch.inference_mode(False):  # the table outlives the call, and training may use it next
        index = torch.arange(count)
        size = math.isqrt(count)
        down = index[:, None] // size - index // size
        across = index[:, None] % size - index % size
        steps = ((-1, 0), (0, 1), (1, 0), (0, -1))
        return torch.stack([(down == rows) & (across == cols) for rows, cols in steps], 1).float().to(device)


def _bart_config(config: Config) -> BartConfig:
    settings: dict[str, Any] = {
        "vocab_size": CELL_SYMBOLS + 2,  # the cells, the start, and padding that is never used
        "pad_token_id": CELL_SYMBOLS + 1,
        "d_model": config.width,
        "dropout": config.dropout,
        "max_position_embeddings": max(FIRST_CELL) * (len(config.kept) + 1),
        "encoder_layers": config.encoder_layers,
        "decoder_layers": config.decoder_layers,
    }
    for half in ("encoder", "decoder"):
        settings |= {f"{half}_attention_heads": config.heads, f"{half}_ffn_dim": config.hidden}
    return BartConfig(**settings)
