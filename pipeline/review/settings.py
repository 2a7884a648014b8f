"""Every number that steers review.

Odds are log-odds throughout.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReviewSettings:
    # Proving the grid
    filled_share: float = 0.8  # of each row and each column, that must hold sure pieces
    proven_chance: float = 0.999  # of the grid then

    # Strays
    stray_chance: float = 0.5  # from which a piece is set aside
    shut_out_chance: float = 0.01  # that a piece of this puzzle has no cell: it is counted twice, or built over

    # Joining built work to a board that has no picture
    joins_weighed: int = 40  # those whose sides fit best
    join_lead: float = 1.8  # times the odds of the next best way, that a group's place must have
    misread_odds: float = -1.5  # the least of one seam, whose cells may have been laid out wrongly
    contact_odds: float = 0.3  # of any seam: by chance, a group seldom meets the board along many
    clash_odds: float = -4.0  # of a cell that is taken, or a side on the frame: a group's cells can be miscounted

    # Advice on a board with no picture
    fewest_to_advise: int = 12  # pieces
    sure_enough: float = 0.6  # the share of them that is sure, from which none is given

    # Which way up
    upright_chance: float = 0.4  # of the best turn: low, since a board left as assembled is wrong three times in four
    upright_puzlm_weight: float = 0.1  # of its odds, summed over nine tiles, against 1 for the upright network's
    least_covered: float = 0.6  # of the main board


REVIEW = ReviewSettings()
