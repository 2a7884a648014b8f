"""One island, grown piece by piece: next comes the pose that leads its rivals by most."""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.free.odds import Judge, are_same
from pipeline.assembly.free.settings import FREE
from pipeline.assembly.free.tightening import tightened
from pipeline.core.free_cut import Poses
from pipeline.geometry.stretches import MateFinder, distinct, open_rims

Allowed = Callable[[Poses], Array]


class Growth:
    """The `odds` of a placed piece are its lead when it was placed."""

    def __init__(self, judge: Judge, finder: MateFinder, allowed: Allowed, report: Callable[[int], None]) -> None:
        self._judge = judge
        self._finder = finder
        self._allowed = allowed
        self._report = report

    def grown(self, placed: Poses, loose: Array, held: Array, patience: float) -> Poses:
        """`placed` with as many of the `loose` pieces as fit. The `held` ones do not move at all.

        Some offer always leads, so it stops after `patience` guesses in a row that made no other piece plain.
        """
        loose = np.setdiff1d(loose, placed.piece)
        guesses = 0
        picture = self._judge.picture
        least_lead = FREE.least_lead_in_picture if picture else FREE.least_lead
        offers = (
            self._weighed(picture.poses.take(np.isin(picture.poses.piece, loose)), placed) if picture else Poses.none()
        )
        asked = 0
        is_fresh = not len(placed.piece)
        tight = len(placed.piece)
        while len(loose):
            self._report(len(placed.piece))
            chosen = self._chosen(offers, FREE.plain_lead)
            # The picture is the quicker guide, but a hole that it left is better judged by the pieces round it.
            if asked < len(placed.piece) and not (is_fresh and picture and len(chosen.piece)):
                offers = Poses.joined(offers, self._beside(placed.take(slice(asked, None)), placed, loose))
                asked = len(placed.piece)
                chosen = self._chosen(offers, FREE.plain_lead)
            guesses = 0 if len(chosen.piece) else guesses + 1
            if 0 < guesses <= patience:
                chosen = self._chosen(offers, least_lead).take(slice(1))
            if not len(chosen.piece):
                break
            placed = Poses.joined(placed, chosen)
            loose = np.setdiff1d(loose, chosen.piece)
            offers = offers.take(~np.isin(offers.piece, chosen.piece))
            stale = np.abs(offers.at[:, None] - chosen.at).min(axis=1) < 2 * np.median(self._judge.rims.radii)
            if len(placed.piece) > 1.5 * tight + 4:  # before small errors add up
                placed = self._tightened(placed, held)
                tight = len(placed.piece)
            offers = Poses.joined(offers.take(~stale), self._weighed(offers.take(stale), placed))
        return self._tightened(placed, held)

    def _tightened(self, placed: Poses, held: Array) -> Poses:
        """On a picture the fixed pieces take no part: one pinned askew would swing all the others round with it."""
        is_apart = np.isin(placed.piece, held) & bool(self._judge.picture)
        if is_apart.all():
            return placed
        moving = placed.take(~is_apart)
        moved = tightened(self._judge.rims, moving, held, self._judge.anchors(moving))
        return Poses.joined(placed.take(is_apart), moved)

    def _beside(self, asking: Poses, placed: Poses, loose: Array) -> Poses:
        is_open = open_rims(self._judge.rims, asking, placed)
        return self._weighed(self._finder.mates(asking, is_open, loose, FREE.mates_kept)[0], placed)

    def _weighed(self, offers: Poses, placed: Poses) -> Poses:
        offers = self._judge.weighed(offers, placed)
        offers = offers.take((offers.odds > FREE.least_offer) & self._allowed(offers))
        offers = offers.take(np.argsort(-offers.odds))
        return offers.take(distinct(offers))

    def _chosen(self, offers: Poses, least_lead: float) -> Poses:
        """Those that lead by so much, best first, and not so near each other that they might clash."""
        offers = offers.take(np.argsort(-offers.odds)[: FREE.offers_weighed])
        offers = offers.take(np.tril(are_same(offers, offers), -1).sum(axis=1) == 0)
        distances = np.abs(offers.at[:, None] - offers.at)
        are_rivals = (offers.piece[:, None] == offers.piece) | (distances < FREE.rivals_shift)
        rivals = np.where(are_rivals, offers.odds, -np.inf)
        np.fill_diagonal(rivals, self._judge.unlisted[offers.piece])
        leads = offers.odds - logsumexp(rivals, axis=1) if len(rivals) else offers.odds
        chosen: list[int] = []
        for index in np.argsort(-leads)[: np.count_nonzero(leads > least_lead)]:
            if not (are_rivals[index, chosen] | (distances[index, chosen] < FREE.apart)).any():
                chosen.append(index)
        return offers._replace(odds=leads.astype(np.float32)).take(np.array(chosen, int))
