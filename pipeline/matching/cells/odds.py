"""From the signals to the log-odds of every cell and turn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from models.arrays import Array
from pipeline.core.evidence import rounded
from pipeline.matching.cells.outlines import shape_odds
from pipeline.matching.cells.signals import Signals, listed_odds
from pipeline.matching.frame import Registration
from pipeline.matching.settings import MATCHING


@dataclass(frozen=True, eq=False)
class Measured:
    """All that some pieces' odds are worked out from."""

    where: Registration
    signals: Signals
    flat: Array  # (pieces, side): log-odds that it lies on the frame
    bodies: Array  # as in `Patches`
    hidden: Array  # (pieces,): the chance that the picture does not show it

    def take(self, rows: Array | slice) -> "Measured":
        return Measured(self.where, self.signals.take(rows), self.flat[rows], self.bodies[rows], self.hidden[rows])

    def odds(self, further: Array | float = 0) -> Array:
        """In the columns of `choice_number`. `further` log-odds are added to the (pieces, k) shortlist's."""
        odds = _with_shortlist(self.signals, listed_odds(self.signals) + further)
        shape = shape_odds(self.flat, self.bodies, self.where.grid, self.where.aspect)
        hidden = self.hidden.astype(np.float32)[:, None]
        chances = (1 - hidden) * softmax(odds, axis=1) + hidden * softmax(shape, axis=1)
        by_turn = np.log(chances * odds.shape[1]).reshape(len(odds), 4, -1)
        return rounded(by_turn.swapaxes(1, 2).reshape(len(odds), -1))


def _with_shortlist(signals: Signals, listed: Array) -> Array:
    """The aligned fit divides up the shortlist's share. The choices that it did not see sink with the runners-up."""
    odds = signals.odds.astype(np.float32)
    before = np.take_along_axis(odds, signals.shortlist, axis=1)
    after = log_softmax(listed, axis=1)
    share = logsumexp(before, axis=1, keepdims=True)
    beaten = after < after.max(axis=1, keepdims=True)
    was, now = (logsumexp(np.where(beaten, each, -1e3), axis=1, keepdims=True) for each in (before - share, after))
    odds += (now - was).clip(-MATCHING.most_sunk, 0)
    np.put_along_axis(odds, signals.shortlist, after + share, axis=1)
    return odds
