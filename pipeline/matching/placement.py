"""Pieces and a picture in, the odds of every cell and turn out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import Array
from pipeline.core.evidence import Evidence, rounded
from pipeline.core.shortlists import Shortlists, batches, list_length
from pipeline.matching.belonging import hidden_chances, own_odds, palette_odds, print_odds, weigh_rivals
from pipeline.matching.built.votes import Votes
from pipeline.matching.cells.odds import Measured
from pipeline.matching.cells.signals import measure
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.second_opinion import Unsure
from pipeline.matching.settings import MATCHING
from pipeline.matching.settled import Settled
from pipeline.system.job import Job

CORRELATION = "Correlation"


@dataclass(frozen=True, eq=False)
class Match:
    evidence: Evidence  # of the loose pieces
    votes: list[Votes]  # of each group's members
    unsure: Unsure | None  # None if no loose piece was matched afresh


def match_picture(queries: Queries, picture: Picture, where: Registration, settled: Settled | None, job: Job) -> Match:
    """The pieces that are `settled` keep their odds."""
    settled = settled or Settled(where)
    pieces = queries.pieces
    fresh = np.flatnonzero([piece.id not in settled.placement for piece in pieces])
    asked = [pieces[index] for index in fresh.tolist()]
    chosen = np.concatenate([fresh, np.arange(len(pieces), len(queries.patches))])  # those, and the groups' members
    patches = queries.patches.take(chosen)
    anchors = len(settled.placement) + settled.anchors
    signals = measure(patches, queries.flat[chosen], queries.photos[chosen], picture, where, job, anchors)
    shown = print_odds(signals, patches.texture)
    measured = Measured(where, signals, queries.flat[chosen], patches.bodies, hidden_chances(shown))

    own = np.full(len(pieces), MATCHING.settled_own_odds)
    own[fresh] = own_odds(shown, palette_odds(signals))[: len(asked)]
    stray = rounded(weigh_rivals(own, queries.photos[: len(pieces)]).stray).astype(np.float32)

    prior = np.zeros((*where.grid, 4), np.float32)
    for cell in settled.taken:
        prior[cell] = MATCHING.taken_odds

    def odds_of(rows: slice) -> Array:
        return measured.take(rows).odds() + prior.ravel()

    by_id = dict(settled.placement)
    for batch in batches(len(asked), prior.size):
        job.check()
        table = Shortlists.of_dense(odds_of(batch), list_length(len(pieces)))
        by_id.update((piece.id, table.take(np.array([row]))) for row, piece in enumerate(asked[batch]))
    no_rows = Shortlists.of_dense(np.zeros((0, prior.size)))
    placement = Shortlists.stacked([by_id[piece.id] for piece in pieces] or [no_rows])
    grid_chance = max(1 - where.doubt, MATCHING.least_grid_chance)
    ids = tuple(piece.id for piece in pieces)
    evidence = Evidence(ids, where.grid, placement, grid_chance=grid_chance, stray=stray)

    ends = np.cumsum([len(asked), *(len(members.centres) for members in queries.members)])
    votes = [
        Votes(members.centres, odds_of(slice(*rows)).reshape(-1, *where.grid, 4))
        for members, rows in zip(queries.members, pairwise(ends), strict=True)
    ]
    unsure = Unsure.among(asked, measured.take(slice(len(asked))), picture) if asked else None
    return Match(evidence, votes, unsure)
