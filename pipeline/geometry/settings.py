"""Every number that says how well two outlines of a free cut meet. Lengths are in board units."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ContactSettings:
    colour_insets: tuple[float, ...] = (0.025, 0.04)  # from the outline, whose own colour is the cut's
    lightness_weight: float = 0.55  # light changes it more than it does hue

    # The rough look
    stretch_lengths: tuple[float, ...] = (0.4, 0.8)
    asking_stride: int = 8  # rim points between the stretches that look for mates
    least_bend: float = 0.006  # from a line, below which a stretch fits any straight edge
    colour_length: float = 0.003  # as far as one Lab unit
    glance_reach: float = 0.2  # within which a glance at two outlines cannot tell that they are apart
    same_spot: float = 0.5  # between centroids

    # Settling
    reach: float = 0.12  # beyond which two outlines have nothing to do with each other
    facing: float = -0.7  # the cosine between two normals, below which they face each other
    slacks: tuple[float, ...] = (0.05, 0.025, 0.015)  # of the gaps that each step heeds
    shift_spread: float = 0.08  # how far a pose is expected to be out
    play: float = 0.008  # and how far, when it has settled among others

    # Log-odds, for a unit of length
    touching: float = 5.0  # times the tracing error
    fit_odds: float = 20.0  # for a perfect fit
    near_odds: float = -7.0  # for lying near at all, which a fit must earn back: nothing can fill a sliver
    straight: float = 5.0  # tracing errors by which a stretch must stray from a line, to say as much as a tab
    overlap_odds: float = -70.0  # for a unit of depth
    deepest: float = 0.2
    colour_odds: float = 3.0  # for each e-fold by which the colours are nearer than a stranger's
    pattern_odds: float = 4.0  # likewise, less their means
    colour_noise: float = 3.0  # Lab units
    plain_stranger: float = 9.0  # squared Lab units, for the pattern along a stretch that shows none


CONTACT = ContactSettings()
