"""Whether some tiles are of one picture or of several."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from scipy.special import logsumexp

from pipeline.assembly.clusters import best_score
from pipeline.assembly.settings import ASSEMBLY
from pipeline.core.evidence import Evidence
from pipeline.system.job import Job

Part = tuple[int, ...]  # tiles, by index


def separate_pictures(evidence: Evidence, job: Job) -> list[Part]:
    """The tiles of each picture by index, the largest first, and then each stray alone.

    Tiles that could be neighbours are grouped, and a grouping is kept if its boards score better than one board.
    """
    assert evidence.seams is not None
    count = len(evidence.ids)
    if count <= ASSEMBLY.smallest_picture:
        return [tuple(range(count))]
    nearness = logsumexp(evidence.seams.by_piece(), axis=(1, 3))
    distances = squareform(nearness.max() - nearness, checks=False)

    # Even strangers can be laid to join passably, so a seam counts only as far as it is like the puzzle's others.
    usual = max(0, np.median(evidence.seams.by_piece().max(axis=(2, 3))))
    evidence = replace(evidence, seams=evidence.seams.mapped(lambda odds: odds - ASSEMBLY.mixed_seam_cost * usual))

    @cache
    def score_of(part: Part) -> float:
        others = set(evidence.ids).difference(evidence.ids[index] for index in part)
        return (
            ASSEMBLY.stray_tile_odds
            if len(part) == 1
            else best_score(evidence.without(others), job) + ASSEMBLY.further_picture_odds
        )

    options = [[tuple(range(count))]]
    for method in ("average", "single"):
        options += map(_parts, cut_tree(linkage(distances, method), range(2, ASSEMBLY.most_pictures + 1)).T)

    def best(options: Iterable[list[Part]]) -> list[Part]:
        return max(options, key=lambda parts: sum(map(score_of, parts)))

    def with_stray(part: Part) -> list[Part]:
        loosest = part[int(logsumexp(nearness[np.ix_(part, part)], axis=1).argmin())]
        return [tuple(index for index in part if index != loosest), (loosest,)]

    def sifted(part: Part) -> list[Part]:
        return best([[part], with_stray(part)]) if len(part) > ASSEMBLY.smallest_picture else [part]

    chosen = best(parts for parts in options if len(parts[0]) > 1)
    return sorted((each for part in chosen for each in sifted(part)), key=len, reverse=True)


def _parts(labels: Sequence[int]) -> list[Part]:
    groups = sorted((tuple(np.flatnonzero(np.equal(labels, label)).tolist()) for label in set(labels)), key=len)[::-1]
    return [part for group in groups for part in ([group] if len(group) >= ASSEMBLY.smallest_picture else zip(group))]
