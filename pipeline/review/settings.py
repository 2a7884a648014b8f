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
    decisive_seam_odds: float = 3.0  # summed round a piece
    vouching_seam_odds: float = 1.0  # likewise, for a piece whose print fits poorly
    other_print_odds: float = -3.0  # by the picture
    last_holes: float = 0.02  # the share of cells that may be empty

    # Which way up
    upright_chance: float = 0.4  # of the best turn: low, since a board left as assembled is wrong three times in four
    upright_puzlm_weight: float = 0.1  # of its odds, summed over nine tiles, against 1 for the upright network's
    least_covered: float = 0.6  # of the main board


REVIEW = ReviewSettings()
