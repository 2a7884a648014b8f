"""Every number that steers the matching of a free cut. Lengths are in units, and odds are log-odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FreeMatchingSettings:
    # The coarse search
    angles_per_turn: int = 7
    search_px: int = 8  # to a unit
    few_pieces: int = 3
    fine_search_px: int = 14  # for so few
    zooms: tuple[float, ...] = (0.9, 1.0, 1.1)  # likewise
    flat_range: tuple[float, float] = (-3, 6)  # the odds that one side may give
    frame_reach: float = 0.95  # from the picture's edge, within which a piece may be on the frame
    flat_weight: float = 0.06  # correlation, for a unit of those odds
    colour_blur: float = 0.3  # of the picture, for the colour that a piece would have at each place
    colour_spread: float = 25.0  # Lab units
    colour_weight: float = 0.12  # correlation, for each e-fold of that distance
    aligned: int = 24  # places of each piece that get a close look
    most_alignments: int = 300  # shared among a few pieces, which then get more

    # Odds, for a unit of each signal
    whole_weight: float = 2.5
    detail_weight: float = 5.0
    hue_weight: float = 1.5
    colour_odds_weight: float = 0.4
    strain_weight: float = 0.7
    usual_rank: int = 5  # of the fit that shows how well a piece fits by chance
    usual_strength: float = 0.9  # beyond which its fits count for less
    unlisted_share: float = 0.1  # of all poses, that count as if they fitted like the worst of the list
    listed: int = 12  # poses of each piece that are kept
    clear_chance: float = 0.9  # of a piece's best pose, from which it tells the scale and the edge

    # The classifier
    most_reranked: int = 40  # pieces
    reranked: int = 4  # poses of each

    # The picture's edge
    edge_px: int = 12  # to a unit
    plain_ground: float = 8.0  # Lab units by which the ground round a shaped picture may vary
    area_slack: float = 0.1  # the share by which the area of the printed count may be out
    most_outside: float = 0.03  # the share of the clear pieces that may lie beyond an edge


FREE_MATCHING = FreeMatchingSettings()
