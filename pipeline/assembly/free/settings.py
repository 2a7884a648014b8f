"""Every number that steers the assembly of a free cut. Lengths are in board units, and odds are log-odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FreeSettings:
    # Offers: the poses that loose pieces might take
    mates_kept: int = 8  # for each open stretch of a placed piece
    deep: float = 0.02  # the mean depth in placed pieces from which an offer is not looked at
    least_offer: float = 1.5  # odds
    same_shift: float = 0.25  # within which two poses of a piece are one
    same_turn: float = 0.4  # radians, likewise
    rivals_shift: float = 0.7  # within which two pieces want the same spot
    offers_weighed: int = 500  # the best, in each round
    worst_contact: float = -12.0  # odds: one badly traced outline must not outvote everything else
    outside_odds: float = -300.0  # for the mean depth of an outline beyond the picture's edge
    edge_slack: float = 0.15  # by which that edge may be out

    # Growth
    plain_lead: float = 5.0  # odds over all rivals, from which a piece is placed without waiting for more neighbours
    least_lead: float = -1.0  # and below which it is not placed at all
    least_lead_in_picture: float = -4.0
    apart: float = 1.6  # between pieces that are placed in one round, so that each later one meets the earlier
    patience: int = 6  # guesses in a row
    passes: int = 8  # of growing, and lifting what proved doubtful, at most
    kept_chance: float = 0.9  # from which a piece stays between passes
    first_kept_chance: float = 0.01  # with no picture, in the first passes: later loops may yet confirm it
    embedded_share: float = 0.25  # of the median piece's odds from its neighbours, which it also needs to stay
    seeds: int = 12  # that may come to nothing, before the rest are left in the tray
    least_island: int = 3  # pieces

    # Merging islands
    vote_odds: float = 2.0  # from which a join of two of their pieces is a vote
    clash: float = 0.1  # the mean depth of a piece in another, from which a merge is not tried
    merges_tried: int = 4
    merge_odds: float = 10.0  # beyond chance, of all the joins between them

    # Confidence
    stranger_odds: float = -7.0  # that a piece is no part of this puzzle
    toll_odds: float = 2.0  # of each join: once a wrong piece fits at one side of a regular cut, it earns this at all
    anchor_chance: float = 0.3  # from which a pose in the picture draws its piece
    anchor_spread: float = 0.07  # of a pose in the picture, and in radians of its angle
    nudge_spread: float = 0.5  # by which tightening is expected to move a piece
    join_spread: float = 4.0  # tracing errors, for each sample along a join: they err together
    most_sway: float = 0.25  # by which a place may be out, and still be right
    doubt_odds: float = 3.0  # that joins must earn beyond chance, since the best of many was chosen

    # Telling a free cut from a grid
    shortest_join: float = 0.2  # along which two pieces touch, to be neighbours
    fewest_joins: int = 10
    grid_squareness: float = 0.6  # bricks have about 0.35

    # The corners of a grid's pieces
    most_askew: float = 0.4  # radians: a step further from a row or a column goes across a corner
    least_neck: float = 0.02  # of a side's length, by which a tab's outline doubles back
    same_corner: float = 0.15  # within which a traced corner is right


FREE = FreeSettings()
