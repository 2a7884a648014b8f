"""Two islands that lie side by side, where no one join is good enough to grow across but several agree."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.free.odds import Judge
from pipeline.assembly.free.settings import FREE
from pipeline.assembly.free.tightening import rows_of, tightened
from pipeline.core.free_cut import Poses
from pipeline.geometry.stretches import MateFinder, open_rims


def merged(judge: Judge, finder: MateFinder, staying: Poses, moving: Poses, held: Array) -> Poses | None:
    rims = judge.rims
    offers, contacts = finder.mates(staying, open_rims(rims, staying, staying), moving.piece, FREE.mates_kept)
    offers = rims.settled(offers, contacts)
    odds = rims.odds(offers, contacts)
    votes = np.argsort(-odds)[: min(np.count_nonzero(odds > FREE.vote_odds), FREE.offers_weighed)]
    offers = offers.take(votes)
    own = moving.take(rows_of(moving, offers.piece))
    spins = offers.spin / own.spin
    shifts = offers.at - spins * own.at

    # Row by row: the votes that put their own piece where this one would, counting each pair of pieces once.
    misses = np.abs(shifts[:, None] + spins[:, None] * own.at - offers.at)
    agree = (misses < FREE.same_shift) & (np.abs(spins[:, None] - spins) < FREE.same_turn / 3)
    pairs = np.unique(np.column_stack([offers.piece, contacts.others.piece[votes]]), axis=0, return_inverse=True)[1]
    by_pair = np.zeros((len(votes), len(votes)))
    np.maximum.at(by_pair.T, pairs.ravel(), (agree * odds[votes]).T)
    support = by_pair.sum(axis=1) * (np.count_nonzero(by_pair, axis=1) > 1)

    tried = 0
    while support.any() and tried < FREE.merges_tried:
        best = support.argmax()
        support[agree[best]] = 0
        moved = moving._replace(at=shifts[best] + spins[best] * moving.at, spin=spins[best] * moving.spin)
        if rims.near(moved, staying)[1].max() > FREE.clash:
            continue
        tried += 1
        both = tightened(rims, Poses.joined(staying, moved), held, Poses.none())
        moved = both.take(slice(len(staying.piece), None))
        across, _ = rims.near(moved, both.take(slice(len(staying.piece))))
        joins = np.sort(judge.by_contact(moved, across))
        if joins[:-1].sum() > judge.by_chance + FREE.merge_odds:  # the best was chosen from very many
            return both
    return None
