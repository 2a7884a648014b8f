"""Every number that steers the reading of a free cut's rims. Lengths are in board units, and odds are log-odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RimSettings:
    # Joins to learn from
    fewest_joins: int = 6
    shortest_join: float = 0.3  # along which two pieces that the picture puts side by side must touch
    teaching_pieces: int = 30  # of each photo, that look for their mates where there is no picture
    sides_asked: int = 3  # of each
    mates_kept: int = 4  # for each stretch of theirs
    same_side: float = 0.6  # within which two mates are rivals
    trusted_share: float = 0.5  # of those joins

    # What they teach
    lessons: int = 2
    refits: int = 3
    first_tracing: float = 0.012
    tracing_range: tuple[float, float] = (0.003, 0.02)
    tracing_per_misfit: float = 2.0  # over the median gap
    samples_alike: float = 10.0  # along a join, that share one error
    photo_spreads: tuple[float, ...] = (0.05, 0.02, 0.02, 0.015, 0.015)  # of its size, its lean and its squash
    anchored_spread: float = 0.03  # of the picture's distance between two neighbours
    colour_prior: float = 1.0  # joins' worth of evidence that a photo's light is like the others'

    # How well wrong pieces fit
    runner_up_odds: float = 0.0  # that the runner-up for a side may have, beyond those of a pose by chance


RIMS = RimSettings()
