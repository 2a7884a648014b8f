"""Every number that steers identity.

Lengths are in piece sides unless their names say otherwise.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class IdentitySettings:
    # How alike two sightings are
    candidates: int = 6  # known sightings that each new one is closely compared with
    coarse_px: int = 8  # to a unit, when candidates are chosen
    plain_variance: float = 30.0  # squared Lab units, against which a print's variance counts
    rough_shape_spread: float = 0.03  # of the distance between two outlines of one piece, roughly laid together
    rough_print_odds: float = 5.0  # log-odds for a correlation of 1 between coarse prints
    colour_spread: float = 25.0  # Lab units, from one day's light to another's
    other_shape: float = 0.018  # the distance to the most alike of other outlines, where no two are cut the same
    tracing_error: float = 0.002  # the least error in that
    shape_odds: float = 7.0  # log-odds for each e-fold nearer than that
    shape_range: tuple[float, float] = (-4, 7)  # log-odds
    chance_strength: float = 0.6  # of the correlation of two prints, which says nothing
    print_odds: float = 8.0  # log-odds for each unit beyond it
    print_range: tuple[float, float] = (-4, 14)  # log-odds
    textures: tuple[float, float] = (1.0, 4.0)  # from a print that says nothing, to one that must be found again
    same_print: float = 2.0  # the strength that leaves no doubt, with the same outline
    same_outline: float = 0.01  # sides
    unlike_detail: float = 0.3  # the correlation of two bold prints, below which they are not worth aligning
    outline_fits: int = 3  # rounds of pairing points and fitting a slant

    # Recognising
    expected_odds: float = -1.5  # log-odds of a pair among the few that look most alike, where most pieces are known
    unexpected_odds: float = -7.5  # where few are: more than an outline can outweigh, as one die cuts many alike
    near_shape: float = 0.04  # between two outlines, roughly laid together, beyond which such a pair is not looked at
    repeated_share: float = 0.5  # of a photo's pieces that are second shots, from which the rest are expected to be
    look_alike_odds: float = -2.0  # log-odds from which the places of two pieces in their photos may settle it
    most_retakes: int = 3  # further shots of a piece that its seams are measured in
    few_pieces: int = 8  # in a photo, beyond which a lone likeness is put down to chance

    # Overlapping photos
    same_place: float = 0.25  # between two sightings of a piece that has not moved
    same_place_per_side: float = 0.04  # more, for each side away, since the view changes
    edge_margin: float = 1.2  # within which a piece may have been cut off
    overlap_share: float = 0.7  # of the pieces in the overlap, that must be in both photos
    feature_cell_px: int = 64  # at which a group's features are found
    most_features: int = 4000
    lowe_ratio: float = 0.75  # a feature's distance to its match, over that to the next
    fewest_inliers: int = 12  # that agree on one view

    # Backs
    colour_samples: int = 20  # colours read along a piece's body
    rim_samples: int = 2  # samples left out along the outline
    printed_spread: float = 4.0  # the Lab spread from which a piece is surely printed
    same_colour: float = 9.0  # Lab distance within which two colours may be one under different light
    doubtful_backs: float = 0.1  # for each printed piece, up to which they may be print after all
    mostly_bare: float = 0.7  # the share of pieces that look like bare card, above which the person is warned

    # The lid among the photos
    false_pieces: int = 2  # that a box picture may seem to show
    most_lids_tried: int = 3  # photos
    lid_worth_asking: float = 0.2  # the chance from which the person is asked whether a photo is the lid
    share_beside_lid: float = 0.2  # of all the pieces, that may lie beside a lid
    heap_share: float = 0.05  # unread card per the area of its pieces, from which a photo may show the open box
    area_beside_lid: float = 0.02  # the share of its photo that they may cover
    copy_aspect_slack: float = 0.02  # by which two copies' ratios of width to height may differ
    copy_colour_slack: int = 20  # levels by which shrinking and compressing may change a pixel of a thumbnail

    # A piece that the person boxes
    smallest_box_px: int = 8
    known_piece_distance: float = 0.3  # within which it is one that is known already

    # Pieces with no corners
    rim_colour_length: float = 0.005  # piece sizes that count as much as one Lab unit
    rim_mean_weight: float = 0.5  # of a rim's mean colour, which the light changes


IDENTITY = IdentitySettings()
