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

    # Which way up
    upright_chance: float = 0.4  # of the best turn: low, since a board left as assembled is wrong three times in four
    upright_puzlm_weight: float = 0.1  # of its odds, summed over nine tiles, against 1 for the upright network's
    least_covered: float = 0.6  # of the main board


REVIEW = ReviewSettings()
