"""Every number that steers finding.

Odds are log-odds throughout.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class FindingSettings:
    # Attempts at different scales
    first_looks_px: tuple[int, ...] = (640, 320, 160, 112, 80)  # along the photo: for tables, then ever larger pieces
    last_resort_px: int = 1600  # for very small pieces
    many_pieces: int = 6  # seen beyond doubt, which end the looking
    any_pieces: float = 0.15  # likewise, which spare the last resort
    aimed_shares: tuple[float, ...] = (0.4, 0.6, 0.85)  # of its shorter side, that the piece of a close-up may span
    aimed_chance: float = 0.3  # that such a box holds a piece, before it is looked at
    usual_odds: float = 5.0  # of a piece that is plain to see
    accounted_share: float = 0.7  # of the card, that the pieces must account for where they are fewer
    smallest_look_px: int = 80  # along the photo
    most_looks: int = 3
    near_enough_octaves: float = 0.3  # from the detector's best scale
    most_zoom: int = 2
    least_card: float = 0.15  # pieces' worth of card, from which its size is believed
    joined_size_weight: float = 0.1  # beside loose card, whose size is plainer to see
    support_power: int = 4  # to which a chance counts
    joined_support: float = 0.4  # of a joined piece, against 1 for a loose one
    window_px: int = 1024  # a larger image is looked at in parts
    window_margin_px: int = 96
    least_score: float = 0.2  # of a box, unless most are in doubt
    clear_score: float = 0.7  # of two boxes in three, to spare a second look
    fewest_to_doubt: int = 6  # boxes, to call for one
    second_look_zoom: float = 0.6  # its zoom, per that of the first
    box_overlap: float = 0.55  # the intersection over union from which two boxes are one

    # Slanted photos
    level_enough_degrees: int = 30  # degrees
    levelled_support: float = 0.8  # the share of the pieces' support that levelling must keep
    slant_samples: int = 400  # points of the detector's maps
    slant_scatter: float = 0.1  # of a point's slant, and of the logarithm of its size
    points_per_piece: int = 2  # that count as independent
    lean_spread: float = 0.15  # of the perspective, before any point is seen
    levelled_margin: int = 3  # piece sides of table that are kept round the card
    levelled_growth: int = 2  # the most pixels that the levelled image has for each of the photo's

    # Which outlines are pieces. The three weights are a logistic regression on real photos.
    most_misfit: float = 0.06  # of the view, by which an outline's own box may differ from the one it was traced in
    box_weight: float = 1.3
    verdict_weight: float = 0.65
    corner_weight: float = 0.8
    clear_odds: float = 2.5  # above which an outline that lies apart is a piece, whatever the others have
    trailing_odds: float = 5.3  # by which a piece may trail four in five of those that lie most apart
    filling_odds: float = 0.9  # that a photo's best piece needs if it fills the photo
    room_odds: float = 0.5  # more, for each e-fold by which it falls short
    tiny_odds: float = 3.15  # and at most
    hemmed_cost: float = 5.0  # odds against an outline with card all round it, where the pieces lie apart
    smooth_share: float = 0.33  # of the usual raggedness, below which an outline is not of this cut
    tracing_raggedness: float = 0.03  # added to all, so that noise tells no tile from another
    outline_overlap: float = 0.1  # the share of an outline that likelier ones may cover
    corner_candidates: int = 9
    askew_cost: int = 10  # odds against four corners, per squared cosine of an angle
    oblong_cost: int = 3  # and per squared logarithm of the aspect
    least_area: float = 0.06  # of the view

    # Sharpening outlines by colour. Pixels are those of a view in which a piece is 128 across.
    colour_bins: int = 24  # for each of red, green and blue
    colour_samples: int = 60  # pieces from which the colours are learnt
    piece_colour_odds: float = 1.5  # from which a colour is surely a piece's
    thinnest_patch_px: int = 5  # anything thinner that is gained or lost is a matter of sharpening
    outline_pull: float = 0.5  # log-odds for each pixel of distance from the outline
    smoothing_px: float = 1.3  # pixels
    most_pixel_odds: float = 2.0  # that one pixel can give
    table_band_px: int = 10  # round a face, from which the table's colours are learnt

    # The rest of the card
    thinnest_card: float = 0.3  # piece sides: anything thinner is the fringe of a piece that was read
    tab_reach: float = 0.25  # piece sides by which joined work gets back its thin parts
    clearly_joined: float = 0.7  # the chance from which joined work starts
    faintly_joined: float = 0.2  # and that into which it runs on
    joined_lead: float = 1.6  # card that gave no loose piece is the likelier joined for that
    surely_card: float = 0.8  # the mean chance from which a group needs no clear cuts
    surely_joined: float = 0.84  # the chance that a quarter of a group must reach, or two pieces' worth
    like_pieces: float = 0.45  # for unread card, its mean chance times its highest centre: less is a fold or a stain
    least_unread: float = 0.3  # pieces' worth of area
    least_joined: float = 1.4  # likewise
    least_hole: float = 0.3  # likewise
    clear_peak: float = 0.25  # the height of a piece's centre on the detector's map
    peak_distance: float = 0.5  # piece sides within which it is the highest
    furthest_step: float = 1.7  # piece sides, between neighbours
    seed_centres: int = 16  # that give the first rows and columns
    straight_radians: float = 0.35  # by which a step may differ from a row's or a column's direction
    on_lattice: float = 0.3  # cells from the middle of one
    lattice_reaches: tuple[float, ...] = (1.6, 2.6, 4.5, 9)  # cells from those already numbered, tried in turn
    tab_widening: float = 0.25  # piece sides by which tabs widen a group
    drawn_box_chance: float = 0.9  # that a box that the person has drawn holds a piece
    least_heap: float = 2.5  # pieces' worth of unread card; less, at the photo's edge, is a piece cut off
    cut_off_share: float = 0.12  # of an outline, that may run along the photo's edge
    edge_slack: float = 0.01  # share of its extent by which it may then miss that edge

    # Reflections
    mirror_correlation: float = 0.8  # from which two prints may be mirror images
    mirror_contrast: float = 0.8  # the most that a reflection keeps
    fewest_reflections: int = 4  # pairs that must agree on one mirror
    mirror_slack: float = 0.4  # piece sides
    most_reflected: int = 400  # a photo of more is taken from too far above for a mirror to show any

    # Advice on a photo
    smallest_piece_px: int = 36  # between its corners
    most_blur: float = 0.03  # the deviation of a Gaussian blur, as a share of a piece's size
    steepest_degrees: int = 52  # between the camera's axis and the vertical


FINDING = FindingSettings()
