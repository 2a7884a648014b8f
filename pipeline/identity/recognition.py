"""Which sightings show the same piece, though it may have been moved and turned between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Array
from pipeline.core.table import Table
from pipeline.identity.likeness import Descriptors, Pairs, likely_pairs, pair_odds
from pipeline.identity.overlaps import in_overlap
from pipeline.identity.settings import IDENTITY
from pipeline.matching.patches import Patches
from pipeline.piece import Piece
from pipeline.puzzle import SecondShot
from pipeline.system.job import Job


def recognise(
    new: Descriptors, known: Descriptors, report: Callable[[], None], allowed: Array | None = None
) -> dict[int, SecondShot]:
    """Where the new sightings are mostly of known pieces. By their ids; no known piece is given twice.

    `allowed` is (new, known), and limits the pairs.
    """
    found: dict[int, SecondShot] = {}
    allowed = np.ones((len(new.pieces), len(known.pieces)), bool) if allowed is None else allowed.copy()
    asked = allowed.any(axis=1).sum()
    prior = IDENTITY.expected_odds
    level = None
    for _ in range(2):
        if not allowed.any():
            break
        pairs = likely_pairs(new, known, allowed, report)
        odds, level = pair_odds(new, known, pairs, level, report)
        for own, other, turn in _best_matching(pairs, odds + prior):
            found[new.pieces[own].id] = SecondShot(known.pieces[other].id, -turn % 4)
            allowed[own] = allowed[:, other] = False
        # Where nearly all were known, so are the last few likely to be, however badly they show.
        known_odds = np.log((len(found) + 1) / (asked - len(found) + 1))
        prior = IDENTITY.expected_odds + max(known_odds, 0)
    return found


def second_shots(
    table: Table, known: Mapping[int, SecondShot], patches: Callable[[], Patches], job: Job
) -> dict[int, SecondShot]:
    """By id, each piece that another photo shows too, under a lower number. Those that are `known` stay linked."""
    found = {}
    if len({piece.photo for piece in table.pieces}) > 1:
        found = _repeats(table, Descriptors(table.pieces, patches()), job)
    links: dict[int, SecondShot] = {}
    for piece_id, shot in sorted((found | dict(known)).items()):
        earlier = links.get(shot.of)  # a third shot may have been likened to the second
        links[piece_id] = SecondShot(earlier.of, (earlier.first_side + shot.first_side) % 4) if earlier else shot
    return links


def retakes(pieces: Sequence[Piece], table: Table, shots: Mapping[int, SecondShot]) -> list[list[Piece]]:
    """These pieces again, for each time that most of them were shot again. One that was not stands in for itself."""
    again = defaultdict[int, list[Piece]](list)
    for piece_id, shot in sorted(shots.items()):
        again[shot.of].append(table.by_id[piece_id].with_first_side(shot.first_side))
    count = min(int(np.median([len(again[piece.id]) for piece in pieces])), IDENTITY.most_retakes)
    return [[next(iter(again[piece.id][take:]), piece) for piece in pieces] for take in range(count)]


def _repeats(table: Table, seen: Descriptors, job: Job) -> dict[int, SecondShot]:
    pieces = table.pieces
    photos, ids = np.array([(piece.photo, piece.id) for piece in pieces]).T
    earlier = (photos[:, None] != photos) & (ids[:, None] > ids)
    pairs = likely_pairs(seen, seen, earlier, job.check, IDENTITY.near_shape)
    odds, _ = pair_odds(seen, seen, pairs, None, job.check)

    shots: dict[int, SecondShot] = {}
    held = Counter(photos.tolist())
    for photo in np.unique(photos[pairs.new[odds + IDENTITY.unexpected_odds > 0]]):
        own = photos[pairs.new] == photo
        matches = _best_matching(pairs.take(own), odds[own] + IDENTITY.unexpected_odds)
        # Where the print shows that a photo repeats another, the outlines will do for its plain pieces.
        if len(matches) > 1 and len(matches) >= IDENTITY.repeated_share * held[photo]:
            is_own = photos == photo
            shots |= recognise(seen, seen, job.check, earlier & is_own[:, None] & ~np.isin(ids, list(shots)))
        # A die that is the same upside down cuts twins, and now and then a border stripe gives both the same print.
        elif len(matches) > 1 or held[photo] <= IDENTITY.few_pieces:
            shots |= {pieces[new].id: SecondShot(pieces[first].id, -turn % 4) for new, first, turn in matches}

    # Where the print cannot tell, it takes several look-alikes that lie the same way in both photos.
    look_alikes: dict[tuple[int, int], list[tuple[Piece, Piece]]] = defaultdict(list)
    for new, first, turn in np.transpose(pairs.take(odds > IDENTITY.look_alike_odds)).tolist():
        later = pieces[new].with_first_side(-turn % 4)
        look_alikes[pieces[first].photo, later.photo].append((pieces[first], later))
    for (first, later_photo), alike in look_alikes.items():
        shots = in_overlap(alike, table.pieces_in(first), table.pieces_in(later_photo), table.photos[first]) | shots
    return shots


def _best_matching(pairs: Pairs, odds: Array) -> list[tuple[int, int, int]]:
    """The new sighting, the known one and the turn of each pair that it keeps."""
    rising = np.argsort(odds)  # so that the best turn of a pair is written last
    new, row = np.unique(pairs.new[rising], return_inverse=True)
    known, column = np.unique(pairs.known[rising], return_inverse=True)
    table = np.zeros((len(new), len(known)), np.float32)
    turns = np.zeros(table.shape, np.int8)
    table[row, column] = odds[rising].clip(0)
    turns[row, column] = pairs.turn[rising]
    chosen = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return [(int(new[r]), int(known[c]), int(turns[r, c])) for r, c in chosen if table[r, c] > 0]
