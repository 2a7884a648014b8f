"""All that is looked for in the picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Array
from pipeline.matching.built.members import Members
from pipeline.matching.cells.outlines import flat_odds
from pipeline.matching.patches import Patches
from pipeline.matching.settings import MATCHING
from pipeline.piece import Piece


@dataclass(frozen=True, eq=False)
class Queries:
    """Each array has a row for each loose piece, and then for the members of each group."""

    pieces: Sequence[Piece]
    members: Sequence[Members]
    patches: Patches
    flat: Array  # (rows, side): log-odds that a side is on the frame
    photos: Array
    count: int  # of the pieces seen, loose or built
    count_spread: float  # by how many that may be out: built work is counted roughly

    @staticmethod
    def of(pieces: Sequence[Piece], patches: Patches, members: Sequence[Members] = (), joined: int = 0) -> "Queries":
        """`patches` are those of the pieces, of which `joined` may be in the groups too."""
        flat = np.concatenate(
            [flat_odds(pieces) if pieces else np.zeros((0, 4), np.float32), *(m.flat for m in members)]
        )
        photos = [piece.photo for piece in pieces] + [each.photo for each in members for _ in each.centres]
        patches = Patches.joined([patches, *(each.patches for each in members)]) if members else patches
        built = max(sum(each.count for each in members) - joined, 0)
        spread = 1 + MATCHING.built_count_spread * built
        return Queries(pieces, members, patches, flat, np.array(photos), len(pieces) + built, spread)

    def take(self, rows: Array) -> "Queries":
        """Some of the rows, for a search of the picture, and their share of the count."""
        pieces = [self.pieces[row] for row in rows.tolist() if row < len(self.pieces)]
        share = (len(rows) - len(pieces)) / max(len(self.patches) - len(self.pieces), 1)
        built = round(share * (self.count - len(self.pieces)))
        spread = 1 + MATCHING.built_count_spread * built
        patches = self.patches.take(rows)
        return Queries(pieces, (), patches, self.flat[rows], self.photos[rows], len(pieces) + built, spread)
