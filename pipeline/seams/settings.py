"""Every number that steers seams.

The fitted weights of the measures are in interlocking/measures.py.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SeamSettings:
    # Interlocking sides
    side_blur: float = 0.009  # of a piece's size, against grain and print dots
    bulge_slack: float = 0.15  # piece sizes by which the bulges of mates may fail to cancel
    shape_noise: float = 0.015  # piece sizes
    colour_noise: int = 4  # grey levels
    alignment_steps: int = 3
    outlier_distance: float = 0.02  # piece sizes at which a point's weight is halved
    lightness_weight: float = 0.4  # against 1 for chroma, which glare shifts less
    rounds: int = 6  # of comparing and learning, at most
    candidates: int = 48  # mates looked at closely, for a side without a sure mate
    take_spread: float = 8.0  # odds by which two photos of one seam may differ, and still count about alike
    rivals: int = 16  # and for any side
    close_looks: int = 40_000  # pairs that a large puzzle's sides share, where a quarter of those mates will do
    surely_flat: float = 0.98  # the chance from which a side gets no mates
    settled_share: float = 0.9  # of sides with a sure mate, from which a further round would learn nothing more
    unlisted_odds: float = -12.0  # log-odds of a pair that is not on the shortlist
    unmated_log_weight: float = 3.7  # of a side's having no mate, in a handful of pieces from a large puzzle
    own_level_weight: float = 0.35  # how far a side's own wrong mates set its level, rather than those of all sides

    # Learning from the sure seams
    fewest_to_learn: int = 8  # seams
    enough_sure: int = 40  # seams, below which the doubtful ones are learnt from too
    least_news: float = 0.025  # new seams for each sure one, below which the rounds stop
    weight_prior: float = 3.0  # the precision of the usual weights, against those that the sure seams suggest
    newton_steps: int = 8
    outlier_chance: float = 0.003  # a true mate given less than this has a spoilt outline, and teaches nothing
    shape_prior: float = (
        1.0  # the weight that holds a photo's corrections near those of all photos, and those near none
    )
    light_prior: float = 2.0  # the same for exposure and shading
    seams_a_photo: int = 30  # that are enough to learn from
    seams_in_all: int = 800  # likewise, however few the photos
    black_offset: float = 12.0  # grey levels added before taking logs

    # One mate to a side
    lone_score: float = 4.0  # the log-weight from which a pair begins to have a margin
    lone_lead: float = 2.0  # and by which it must lead its rivals for that
    most_margin: float = 12.0  # log-odds
    sinkhorn_passes: int = 25
    least_score: float = -20.0  # log-weights beyond which the scaling would take too many passes
    most_score: float = 60.0
    noise_floor: float = -3.0  # below these log-odds a score is mostly noise, so it is flattened

    # Calibration by the picture
    likely_confidence: float = 0.6  # from which a piece is taken to be in its cell
    fewest_to_calibrate: int = 12  # seams
    most_missed: float = 0.15  # share of true seams that may score below chance
    prior_seams: int = 10  # how many seams' worth the uncalibrated scores count for
    chance_pairs: int = 200_000  # of sides, that show how strangers score

    # Plain tiles
    tile_trim: float = (
        0.002  # of a photographed tile, all round: little, since the edge network has learnt to see past a rim
    )
    painted_rim: float = 0.012  # of an interlocking piece, all round, which is painted over for the same reason
    gradient_segments: int = 3  # of a side, scored apart so that one edge in the picture cannot veto a seam
    gradient_noise: float = 0.5  # grey levels
    odds_per_log_cost: float = 6.0  # log-odds per e-fold of cost
    runner_up: int = 4  # the rank of the mate against which a side's scores are measured
    frame_weight: float = 2.0  # the weight of lying on the frame, against 1 for the runner-up
    along_weight: float = 0.5  # the weight of the gradient along the seam, against 1 for that across it
    extrapolation: float = 0.6  # how much of the last step towards the edge is expected again beyond it
    least_cost: float = 0.3  # squared deviations; keeps two saturated sides from seeming a perfect match

    # PuzLM's opinion of a larger sheet
    most_for_opinion: int = 120  # tiles: DINOv2 sees each, and PuzLM compares every pair
    edge_network_weight: float = 0.7
    puzlm_seam_weight: float = 0.4
    puzlm_place_weight: float = 1.0


SEAMS = SeamSettings()
