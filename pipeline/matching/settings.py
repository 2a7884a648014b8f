"""Every number that steers matching.

A unit is the side of a square as large as a cell. A strength is a correlation as `correlation.strength` scales it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class MatchingSettings:
    # Finding the picture on a lid
    frame_guesses: int = 5  # at most
    line_search_px: int = 800  # the longer side of the image in which lines are sought
    same_frame: float = 0.025  # frames whose corners differ by less than this share of a diagonal are one guess
    whole_image_score: float = 11.5  # a frame must score more to rank above the whole image
    least_frame_score: float = 7.0  # and this much to be worth trying
    band_noise: int = 10  # levels by which a plain band may vary
    focal_length: float = 0.85  # a phone's usual focal length, as a share of the image's longer side
    focal_spread: float = 0.35  # of its log
    skew_spread: float = 0.01  # of the cosine of a right angle, as measured
    shortest_frame_side: float = 0.12  # as a share of the image's shorter one
    frame_overhang: float = 0.04  # how far a corner may lie outside the image, in the same measure
    edge_run_on_px: int = 25  # past a corner, in which an edge that goes on speaks against that corner
    least_corner_degrees: int = 50  # between adjoining sides
    most_taper_degrees: int = 40  # between opposite sides
    hough_spread: int = 8  # Hough steps by which an edge pixel's direction may differ from a line that it votes for
    most_lines: int = 56
    line_strip_px: int = 6  # from a line to where the colour beside it is read
    line_blur_px: float = 2.0  # under which a carpet is as plain as a table
    border_edge_weight: float = 0.5  # how much the image's own border counts as an edge

    # The frame and the scale
    convincing_quality: float = 0.55  # of a search, at which it stops
    unmirrored_strength: float = 2.0  # of fit, which a mirror image does not reach
    better_guess_ratio: float = 1.2  # of scores, at which a later guess replaces an earlier one
    count_step: float = 1.4  # the ratio between the piece counts tried when none is known: 18% in scale
    most_cells_tried: int = 3200  # the largest of those counts
    rescales: int = 5  # tries at a better scale
    scale_tolerance: float = 0.015  # the log of the stretch at which they stop
    fewest_for_whole: int = 12  # pieces that may well be a whole puzzle
    search_alignments: int = 600  # in all, shared among the pieces
    centre_overhang: float = 0.6  # units outside the frame at which a piece's centre may still lie
    coarse_search_px: int = 8  # to a unit
    search_px: int = 12  # to a unit
    coarse_search_cells: int = 150  # beyond which the search is coarse
    clear_margin: float = 0.2  # the strength by which a best place must beat the next for the piece to count as found

    # The grid
    frame_probes: int = 14  # pieces that try each guess
    anchors: int = 80  # pieces that fit the grid to the best guess
    edge_anchors: int = 40  # and edge pieces, which show where the grid ends
    plausible_quality: float = 0.2  # of a search, below which it has failed
    refits: int = 4  # of the grid, at most
    corner_tolerance: float = 0.15  # cells of movement at which they stop
    grids_from_count: int = 5  # suggested by the count alone
    enough_found: int = 30  # pieces, to settle a grid
    enough_found_share: float = 0.7  # of those sought, or of the cells
    full_weight_margin: float = 0.5  # the strength of margin from which an anchor counts in full
    fewest_to_move: int = 6  # pieces found, to move the corners of a grid that the person has given with them
    fewest_to_object: int = 4  # pieces, to overrule the count, the crop or the mirroring, or to name another grid
    unseen_grid_doubt: float = 0.2  # of the rows and columns of a grid that was given, before any piece is seen
    marked_grid_doubt: float = 0.05  # the same, where the person has marked the corners
    most_grid_doubt: float = 0.5  # beyond which a few pieces get poses in the picture, and no row or column
    still_possible: float = 0.1  # the chance from which an earlier solve's rows and columns are kept
    beyond_doubt: float = 0.995  # the chance of a grid from which those that the count suggests are not tried
    grid_probes: int = 16  # pieces that try each grid
    grid_probe_choices: int = 20  # in which each is aligned
    grid_slide_weight: float = 0.5  # a wrong grid fits too, but only by sliding pieces away from its cells
    centre_scatter: float = 0.1  # of a piece's centre about its cell's, in cells
    lattices_kept: int = 800  # pairs of a pitch and a phase
    pitch_spread: float = 0.03  # of the log of the pitch that the pieces' sizes give
    size_spread: float = 0.08  # of the log of one piece's size
    edge_spread: float = 0.15  # cells, of a guessed edge
    edge_spread_per_cell: float = 0.012  # more, for each cell of the puzzle's length
    marked_slack: float = 0.5  # the share of that which is left where the person has marked the corners
    off_centre: float = 0.5  # the share by which both edges are out the same way: a picture is mostly cropped evenly
    outside_cost: int = 4  # minus log-odds, for a piece beyond the frame
    flat_range: tuple[float, float] = (-3, 4)  # log-odds that one side may give
    count_spread_below: float = 0.015  # of the log of the cells over the printed count, seldom an overstatement
    count_spread_above: float = 0.025
    unusual_count_cost: float = 2.0  # minus log-odds, for a count that boxes do not have
    wrong_count_cost: float = 5.0  # on top of that, for another count than was given
    wrong_grid_cost: float = 2.5  # and for another grid
    missing_cost: float = 1.2  # for each e-fold of cells that have no piece
    built_count_spread: float = 0.1  # the share by which the count of joined pieces may be out
    wrong_count_ratio: float = 1.15  # of the cells to the given count, beyond which that is no rounding

    # A piece in each cell
    coarse_sweep_px: int = 8  # to a unit
    sweep_px: int = 12  # to a unit
    most_unscreened_pairs: int = (
        150_000  # of pieces and cells, beyond which they are screened first, and the sweep is coarse
    )
    screened_choices: int = 256  # of each piece, that pass the screen
    screen_reach: float = 0.15  # units about a cell's centre that it looks at
    screen_components: int = 160  # principal components of the pieces that it compares
    shift_cost: float = 0.4  # correlation for a squared unit of shift
    print_noise: float = 0.4  # squared Lab units that print and camera add, so that plain pieces do not match noise
    same_camera_prior: float = 250.0  # squared Lab units of evidence that the cameras agree
    same_light_prior: float = 3.0  # pieces' worth of evidence that one photo is lit like the rest
    colour_degrees: int = 3  # degrees of freedom: glare and logos make large differences common
    plain_variance: int = 6  # squared Lab units, below which a patch is simply plain
    contrast_spread: float = 0.5  # of the log of the ratio of two contrasts
    aspect_spread: float = 0.09  # of the logarithm of a body's width over its height
    shortest_list: int = 10  # choices in which a piece is aligned
    longest_list: int = 240
    alignments: int = 4000  # in all, where that allows more than the shortest list
    reach: float = 0.25  # units about a cell's centre in which a piece is sought
    loose_reach: float = (
        0.42  # units, where the cells may be well out, far from the few pieces that hold the grid in place
    )
    few_cells_per_piece: int = 20  # beyond which the pieces are that few
    retry_strength: float = 0.7  # below which a piece is tried again
    retry_margin: float = 0.2  # the strength by which that try must win
    usual_slide: float = 0.15  # units by which a true fit lies off its cell's centre
    usual_strain: float = 0.08  # the share by which a true fit is stretched

    # Log-odds for a unit of each signal, as `python -m tests.benchmarks.signals` fits them
    broad_weights: tuple[float, ...] = (11.0, 0.5, 0.45)  # pattern, colour, contrast
    listed_weights: tuple[float, ...] = (
        2.2,
        0.15,
        0.2,
        5.0,
        1.8,
        0.5,
        0.25,
    )  # the same, then detail, hue, slide and strain of the aligned fit
    classifier_weight: float = 0.6

    # The classifier, and the odds that result
    classifier_cell_px: int = 80
    fewest_reranked: int = 8  # pieces, the most doubtful first
    most_reranked: int = 150
    doubtful_chance: float = 0.998  # of its best choice, below which a piece is one of those
    most_unsure: int = 1000  # pieces whose signals are kept until the seams have been compared
    reranked_choices: int = 6  # of a piece, at most
    out_of_reach: float = 5.0  # log-odds below the best choice, from which only the runner-up is worth its look
    most_sunk: float = 4.0  # log-odds that the choices outside a shortlist may lose
    taken_odds: float = -3.0  # of a cell that another piece is sure of: this may be that piece, not recognised
    least_grid_chance: float = (
        0.02  # so that confidences still rank the pieces, and a spot in the picture can still be sure
    )

    # Whether a piece is in the picture at all
    # Log-odds for detail, clarity, colour, contrast, pose and 1, as `python -m tests.benchmarks.belonging` fits them
    print_weights: tuple[float, ...] = (5.5, -6.3, 0.5, 0.85, 1.06, 6.5)
    clear_texture: float = 2.0  # Lab units, at which a print is half way from plain to clear
    hidden_share: float = 0.03  # of a puzzle's pieces, whose cells a logo or glare makes look like any other
    foreign_colours: tuple[float, float] = (-16.0, -6.0)  # a piece's best colour odds: surely foreign, and not yet
    foreign_colour_odds: float = -4.0  # that such a piece is hidden, against one of the picture's own colours
    least_hidden_chance: float = 2e-4  # however well a piece fits elsewhere: a picture repeats itself
    settled_own_odds: float = 8.0  # of a piece that an earlier solve was sure of
    stray_shares: tuple[float, ...] = (0.001, 0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.999)  # that one photo may have
    one_box_chances: tuple[float, ...] = (0.55, 0.4, 0.05, 0, 0, 0, 0, 0)  # of each of those shares
    mixed_chances: tuple[float, ...] = (0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.05, 0.25)  # where boxes lie mixed
    mixed_prior: float = 0.03  # the chance that they do
    other_picture_odds: float = -3.0  # log-odds that the picture is another puzzle's, before any piece is sought
    belonging_probes: int = 40  # pieces that are sought to judge that
    plain_clarity: float = 0.7  # of the middling piece, below which most prints might be missed
    fewest_to_deny: int = 8  # pieces, from which a failed search speaks against the picture
    mixed_share: float = 0.2  # of strays, from which the grid is fitted again without them
    stray_share_slack: float = 0.05  # by which that grid may leave more of them
    unshown_share: float = 0.25  # of the pieces: those that fit worst have no say in where an inset ends
    batches_tried: int = 2  # photos, each sought alone
    fewest_in_batch: int = 3  # pieces
    colour_quantile: float = 0.05  # of the picture, that is as near a piece's colour as its distance says

    # Adding pieces
    fewest_settled: int = 40  # sure pieces; with fewer, new ones may mend the grid, and matching all again is quick
    reference_pieces: int = 20  # sure ones that are matched again, to show what a good fit looks like

    # Built work: its members and their vote
    most_members: int = 150  # of all groups together
    fewest_members: int = 8  # of one group
    member_radius: float = 0.85  # units about a member's centre: its neighbours' print helps to know it by
    side_probe_depth: float = 0.16  # cells beyond and within a side
    long_edge_cells: int = 8  # cells
    straight_side_odds: float = 2.0  # log-odds that a straight side is on the frame: the card map is coarse
    cut_side_odds: float = -1.0  # that a side with a tab or a blank is
    joined_side_odds: float = -5.0  # that a side with a neighbour is
    member_weight: float = 0.7  # below 1, since neighbours share print and light
    least_vote: float = -5.0  # log-odds: one member under glare must not outvote the rest
    group_overhang: int = 2  # cells by which a miscounted group may stick out of the board
    off_board_odds: float = -3.0  # for each cell that does
    nowhere_odds: float = -1.0  # log-odds, against one free place by chance, of its being no part of this puzzle
    likely_place: float = 0.5  # the chance of its cells from which a group is put on the board
    lid_share: float = 0.6  # of the cells, and of the sure loose pieces, that a lid shows
    fewest_to_tell_lid: int = 2  # sure loose pieces
    squarely: float = 0.25  # cells from the middle of one, within which a loose piece may be joined
    own_cell_chance: float = 0.05  # by its print, from which it then is
    free_after_all: float = 0.02  # the chance that a cell is free, though something else seems to fill it

    # Built work: its extent and its gaps
    shows_print_strength: float = 0.55  # from which a cell shows its print
    built_slide_cost: float = 2.5  # strength for a squared unit
    bend_gain: float = 0.3  # the share of a cell that a bend must bring onto the card: solid work does not bend
    in_cell: float = 0.45  # cells from the middle of its own, within which a member agrees with the lattice
    card_odds: float = 5.0  # log-odds that a cell is filled, for all of its body on the card map against none
    no_print_odds: float = -4.0  # where it should show a clear print, as its neighbours do, and does not
    bare_table_strength: float = 0.15  # bare table seldom fits better
    faint_print_odds: float = 15.0  # log-odds for each unit of strength beyond that
    table_colour_spread: float = 6.0  # Lab units
    table_colour_odds: float = 1.5  # log-odds for each e-fold by which the table's colour is nearer
    growth_passes: int = 2  # a cell that did not show its print may do so under the perspective that the others gave
    nearby_cells: int = 12  # that say how the light falls on one
    gap_cell_px: int = 36
    usual_gap_misfit: float = 0.125  # the share of a side's strip that both piece and built work cover, or neither
    gap_misfit_odds: float = -16.0  # log-odds for a unit of it
    gap_odds_range: tuple[float, float] = (-2.2, 1.4)  # a gap is traced less well than a piece
    rim_colour_odds: float = 1.5  # against a seam with built work, for each e-fold of a step in colour across it
    rim_colour_noise: float = 6.0  # Lab units
    rim_shape_weight: float = 0.5  # of a gap's odds, where no picture has said exactly where its cells lie

    # Built work that the detector overlooked
    feature_image_px: int = 2000  # along an image in which features are sought
    most_features: int = 8000
    lowe_ratio: float = 0.8  # a feature's distance to its match, over that to the next
    inlier_slack: float = 0.002  # of the photo's longer side, by which a match may miss
    fewest_inliers: int = 14  # that must agree on one perspective
    most_overlays: int = 6
    flattest: float = 0.3  # the least that a slant leaves of a length
    few_tiles: int = 2  # in a photo, which may be all that the detector made of a finished puzzle
    all_loose_share: float = 0.98  # of the cells with a loose piece, from which no more built work is sought
    known_share: float = 0.8  # of an overlay that placed groups account for, from which it adds nothing
    lid_in_sight_share: float = 0.75  # of the cells in sight, that a lid seems to fill
    overlay_confidence: float = 0.99  # in the place of a group whose features agree with the picture's
    agreeing_ratio: float = 1.25  # within which two counts of the built work agree


MATCHING = MatchingSettings()
