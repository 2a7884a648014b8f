"""Every number that steers the reading of a free cut's rims. Lengths are in board units."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RimSettings:
    # What the best joins teach about the photos
    lessons: int = 2
    fewest_joins: int = 6
    shortest_join: float = 0.3  # along which two pieces that the picture puts side by side must touch
    teaching_pieces: int = 20  # of each photo
    mates_kept: int = 5  # for each stretch of theirs
    first_tracing: float = 0.012
    tracing_range: tuple[float, float] = (0.004, 0.02)
    tracing_per_misfit: float = 1.6  # the best joins' median gap understates what true ones show
    scale_prior: float = 0.3  # joins' worth of evidence that a photo's scale is right already
    colour_prior: float = 1.0  # likewise, its light


RIMS = RimSettings()
