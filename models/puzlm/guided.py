"""PuzLM with the help that a small model needs: tokens embedded by their centres, and a sense of adjacency."""

import math

import torch
from torch import Tensor, nn

from models.puzlm.config import Config
from models.puzlm.features import Features
from models.puzlm.network import CELL_SYMBOLS, FIRST_CELL, PuzLM, Reading
from models.puzlm.sight import Sight
from models.puzlm.tokenizer import serialise
from models.tiling.continuity import Continuity, opponent
from models.tiling.mates import mate_logits, pair_scores, possible_mates

MESSAGE_ROUNDS = 3  # of passing messages between likely neighbours
SIDE_KEY_WIDTH = 96


class GuidedPuzLM(PuzLM):
    side_slots: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        width = config.width
        slots = len(config.kept)
        self.centre_maps = nn.Parameter(torch.randn(slots, config.features, width) / config.features**0.5)
        self.embed = nn.Sequential(nn.GELU(), nn.Linear(width, width))
        self.slots = nn.Parameter(0.1 * torch.randn(slots, width))
        self.pieces = nn.Parameter(0.1 * torch.randn(max(FIRST_CELL), 1, width))
        self.special = nn.Parameter(0.1 * torch.randn(2, width))  # mask, separator
        self.grids = nn.Parameter(0.1 * torch.randn(len(FIRST_CELL), width))
        self.side_head = _mlp(config.patches * width, 3 * width // 2, 2 * SIDE_KEY_WIDTH)
        self.continuity = Continuity(width, weight=1.5)
        self.message = nn.Linear(width, width // 4)
        self.listen = _mlp(2 * width + 8, 3 * width // 2, width)
        self.settle = nn.LayerNorm(width)
        self.cue = nn.Linear(2 * width, width)
        if config.sighted:
            self.sight = Sight(config)
            self.place_head = _mlp(width, 2 * width, CELL_SYMBOLS)
        else:
            self.prior_head = nn.Linear(width, CELL_SYMBOLS)
        self.turn_head = nn.Linear(width, 4)
        nn.init.normal_(self.bart.decoder.embed_tokens.weight, std=0.3)  # on the scale of the cues that are added to it
        side_slots = [config.kept.index(patch) for side in config.sides for patch in side]
        self.register_buffer("side_slots", torch.tensor(side_slots), persistent=False)

    def read(self, tokens: Tensor, features: Features | None = None) -> Reading:
        count = tokens.shape[1]
        present = tokens[..., 0] != self.config.mask
        pooled, seams = self.encode(tokens, features)
        alone = pooled + self.grids[list(FIRST_CELL).index(count)]
        pieces = self._pass_messages(alone, seams, present)
        before = nn.functional.pad(pieces, (0, 0, 1, -1))
        if self.config.sighted:
            prior = self.places(pooled, count)
        else:
            prior = self.prior_head(pieces)[..., FIRST_CELL[count] :][..., :count].float()
        return Reading(pieces, self.cue(torch.cat([pieces, before], 2)), seams, prior, self.turn_head(pooled).float())

    def encode(self, tokens: Tensor, features: Features | None) -> tuple[Tensor, Tensor]:
        """A state for each piece, and the seams. More pieces than a 5x5 has are read a 5x5 at a time."""
        puzzles, count = tokens.shape[:2]
        present = tokens[..., 0] != self.config.mask
        seen, likeness = (0, 0) if features is None else self.sight(features, present)
        embedded = self._embed(tokens, present) + seen
        runs = embedded.tensor_split(math.ceil(count / len(self.pieces)), 1)
        encoded = torch.cat([self._in_context(run) for run in runs], 1)
        sides = (encoded + embedded).index_select(2, self.side_slots)
        sides = sides.reshape(puzzles, 4 * count, self.config.patches, -1)
        seams = pair_scores(*self.side_head(sides.flatten(2)).chunk(2, 2)) + likeness
        return encoded.mean(2), seams + self.continuity(self._edge_colours(tokens).view(*sides.shape[:3], 3), sides)

    def places(self, states: Tensor, cell_count: int) -> Tensor:
        """(..., cells): logits of each piece's cell. They owe nothing to the seams, so that the two can be added."""
        guesses = self.place_head(states + self.grids[list(FIRST_CELL).index(cell_count)])
        return guesses[..., FIRST_CELL[cell_count] :][..., :cell_count].float()

    def _in_context(self, embedded: Tensor) -> Tensor:
        count, length = embedded.shape[1:3]
        sequence = serialise(embedded + self.pieces[:count], self.special[1] if self.config.separators else None)
        with torch.autocast("cpu", enabled=False):  # where attention is slower at half precision
            encoded = self.bart.encoder(inputs_embeds=sequence).last_hidden_state
        if self.config.separators:
            encoded = nn.functional.pad(encoded, (0, 0, 0, 1))
        return encoded.unflatten(1, (count, -1))[:, :, :length]

    def _embed(self, tokens: Tensor, present: Tensor) -> Tensor:
        centres = self.tokenizer.centres
        std = centres.std(0) + 1e-3
        # Half whitened: the first axis, brightness, would drown the rest, and the last are mostly noise.
        scaled = (centres / (std * std.mean()).sqrt())[tokens.clamp(max=len(centres) - 1)]
        mapped = torch.einsum("pnsf,sfw->pnsw", scaled, self.centre_maps)
        return torch.where(present[..., None, None], mapped + self.embed(mapped), self.special[0]) + self.slots

    def _edge_colours(self, tokens: Tensor) -> Tensor:
        """(puzzles, pieces, side, patch, 3): the colour at the outer edge of each border token's cluster centre."""
        with torch.autocast(tokens.device.type, enabled=False):
            edges = self.tokenizer.edge_colours()
        along = tokens.clamp(max=len(edges) - 1)[..., self.side_slots].unflatten(2, (4, -1))
        return opponent(4 * (edges - 0.5), 2)[along, torch.arange(4, device=tokens.device)[:, None]]

    def _pass_messages(self, pieces: Tensor, seams: Tensor, present: Tensor) -> Tensor:
        """Pass messages along the likely seams, so that a piece knows how far it is from the frame."""
        puzzles, count = present.shape
        chances = mate_logits(seams.detach(), possible_mates(present, present.new_ones(puzzles))).softmax(2)
        # A mate that prefers another side is the less likely for it.
        mutual = (chances[..., :-1] * chances[..., :-1].mT).sqrt()
        neighbours = mutual.unflatten(2, (count, 4)).sum(3)
        side_chances = torch.stack([chances[..., -1], neighbours.sum(2)], 2).view(puzzles, count, 8)
        for _ in range(MESSAGE_ROUNDS):
            messages = (neighbours @ self.message(pieces)).view(puzzles, count, -1)
            pieces = self.settle(pieces + self.listen(torch.cat([pieces, messages, 4 * side_chances - 2], 2)))
        return pieces


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))
