"""The steps of `solving.solve_from`. Each takes a puzzle, and returns it with its own evidence, stage and notes."""

from pipeline.gathering.aside import (
    check_room,
    lay_built_in,
    set_aside_face_down,
    set_aside_left_over,
    set_aside_misfits,
    set_aside_strays,
)
from pipeline.gathering.built import place_plain_groups
from pipeline.gathering.grid import with_grid_proven
from pipeline.gathering.lid import swapped, with_lid_found
from pipeline.gathering.mistakes import with_moves_noted
from pipeline.gathering.picture import Open, match_to_picture, with_finished_work
from pipeline.gathering.seams import calibrate_seams, compare_seams
from pipeline.gathering.start import clear_evidence, start_without_picture
from pipeline.gathering.tokens import read_tokens
from pipeline.gathering.upright import turn_upright

__all__ = [
    "Open",
    "calibrate_seams",
    "check_room",
    "clear_evidence",
    "compare_seams",
    "lay_built_in",
    "match_to_picture",
    "place_plain_groups",
    "read_tokens",
    "set_aside_face_down",
    "set_aside_left_over",
    "set_aside_misfits",
    "set_aside_strays",
    "start_without_picture",
    "swapped",
    "turn_upright",
    "with_finished_work",
    "with_grid_proven",
    "with_lid_found",
    "with_moves_noted",
]
