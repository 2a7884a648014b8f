"""Every number that steers assembly.

Odds are log-odds throughout.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class AssemblySettings:
    # With a picture
    tray_odds: float = -14.0  # below which a piece is better left out
    twice_seen_odds: float = -7.0  # that any piece is counted twice, so that being no stray wins it no cell
    lost_pieces: float = 0.5  # cells that may stay empty, though there seem to be pieces for all
    guess_weight: float = 0.02  # of a choice's odds, so that even a likely stray is offered its best cell
    seating_chance: float = 0.97  # from which a piece is seated without waiting for more neighbours
    seam_range: tuple[float, float] = (-5.0, 7.0)  # one poor outline must not outvote the picture
    seam_weight: float = 0.8  # against 1 for the picture
    most_by_seams: float = 12.0  # odds that all of a piece's seams are worth against a print that fits elsewhere
    most_against_stray: float = 4.5  # and against its being a stray, which the same die may have cut
    beside_hidden_odds: float = 3.0  # more, where the picture hides a neighbour too: a logo covers several cells
    board_trust: float = 0.5  # the share of its chance that a piece keeps, even if its print would rather lie elsewhere
    growth_share: float = 0.15  # of the loose pieces, seated in a round however unsure
    settled_chance: float = 0.999  # from which a piece whose seams all fit is not lifted again
    mostly_settled: float = 0.85  # the share of such pieces after the first pass, below which all are lifted
    revisions: int = 3  # passes over both colours of the chequerboard
    better_board_odds: float = 1.0  # log-odds, of a whole board
    candidate_margin: float = (
        12.0  # odds by which a choice may trail both the best of its piece and the best of its cell
    )
    blind_choices: int = 10_000  # shared among the pieces: cells that are offered to them though nothing speaks for it
    marginal_rounds: int = 25  # at most
    marginal_tolerance: float = 0.003  # the change in any chance below which the rounds stop
    most_slid: int = 12  # pieces: the picture holds any more than that in place
    surely_flat_odds: float = 2.0  # from which a side is offered no mates
    least_doubt: float = 1e-4  # the chance shared among a sure piece's other spots, so that they still have an order

    # From seams alone: growing clusters
    ranked_mates: int = 160  # of each side, that are ever proposed
    frame_prior: float = -2.5  # log-odds that a cluster ends at the frame in a given direction
    pairs_a_round: int = 6000  # candidate pairs of sides weighed in a round
    fewest_mates: int = 5  # of those, for each open side
    most_mates: int = 24
    relist_share: float = 0.8  # candidates are listed afresh when the open sides fall to this share
    sure_merge_odds: float = 4.0  # from which merges are made many at a time
    cautious_share: float = 0.12  # of the clusters, merged in a round when too few merges are safe
    guessing_share: float = 0.4  # and when none is even likely, so that care gains little
    least_merge_odds: float = 0.0  # for interlocking pieces; below it a join would be invented
    propagation_passes: int = 6  # of belief propagation
    least_corner_chance: float = 0.003  # of a merge that may help to close a corner
    unmated_weight: float = 0.3  # the weight of a side's having no mate among the candidates
    open_corner_weight: float = 0.3  # the weight of a corner's not closing, as at a gap or the frame
    loop_weight: float = 0.7  # below 1, since the guesses round a corner are not independent

    # From seams alone: repair and seating
    plain_seam_odds: float = 1.0  # that wrong seams reach all along a plain area, and that must not add up
    cut_levels: tuple[float, float] = (4.0, 8.0)  # odds below which joins are undone, in each attempt
    swap_passes: int = 2  # over both colours of the chessboard
    most_swapped: int = 500  # tiles of one colour: those that fit worst
    pin_odds: float = 12.0  # of the seams that a cluster gives up to agree with one pin
    ragged_odds: float = 3.0  # given to each outer side: only clear tabs and blanks call for a further line of cells
    pins_tried: int = 8  # the commonest moves that pins ask of a cluster
    most_oblong: float = 2.5  # the longer side over the shorter, of a grid of tiles that has to be guessed
    grids_tried: int = 4
    sure_block_odds: float = 2.0  # from which a block holds together
    nearly_whole: float = 0.8  # the share of the pieces with a spot, from which a corrected board is only mended
    empty_cell_odds: float = -2.0  # for each tile that a guessed grid lacks

    # From seams alone: confidence
    # The odds at which blocks are tested
    block_levels: tuple[float, ...] = (16, 14, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1, 0, -1.5, -3)
    temperature: float = 1.5  # divides log-odds, since the seams of one piece are not independent
    unmated_odds: float = -22.0  # against a block's holding together, were no side mated
    missing_piece_odds: float = 0.0  # of the seams that the right piece would have, were it lost
    swap_rivals: int = 8  # mates of each neighbour's side that are tried in a cell
    swap_margin: float = 8.0  # log-odds by which one of them may fit worse than the cell's own piece
    contested_lead: float = 4.0  # odds over a side's next best mate, below which that may be a twin from the same die
    twins_tried: int = 2  # places, for each block that only such seams hold

    # Tiles of several pictures
    most_pictures: int = 6
    smallest_picture: int = 6  # tiles
    mixed_seam_cost: float = 0.4  # a share of the odds of a side's best mate
    further_picture_odds: float = -8.0
    stray_tile_odds: float = -6.0

    # PuzLM's decoding. The weights of its signals are in sequence/decode.py.
    way_up_weight: float = 1.0  # of a tile's own sense of which way is up
    turn_beam: int = 400  # layouts
    search_beam: int = 1000  # layouts in the beam that needs no network
    guides: int = 96  # the best of those, which the decoder follows to the end
    decoder_beam: int = 16  # the decoder's own layouts
    seam_cost: float = 0.2  # odds; without it, the gaps of missing pieces drift to the corners, which have fewest seams
    balancing_passes: int = 20


ASSEMBLY = AssemblySettings()
