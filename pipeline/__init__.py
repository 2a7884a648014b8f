"""From photos of loose pieces to a solved board.

Throughout: images are RGB uint8, x runs right and y down, angles are degrees clockwise, and a turn is a
clockwise quarter turn. Sides and directions count 0 to 3 clockwise from the top, so after `turn` turns
side `s` of a piece faces direction `(s + turn) % 4`.
"""

from models.devices import use_device
from pipeline import tiles
from pipeline.board import Board, Grid, Spot
from pipeline.core.card import Group, UnreadCard
from pipeline.edits.steps import redo, undo
from pipeline.errors import Cancelled, InputError
from pipeline.following import apply_remedy, as_table_now, find, find_added, mostly_known, update
from pipeline.identity.inventory import add_photos, add_piece
from pipeline.identity.removal import remove_photo, remove_piece
from pipeline.piece import Piece, Sighting
from pipeline.puzzle import Hints, Photo, Puzzle
from pipeline.solving import detect, reassemble, solve, solve_puzzle
from pipeline.system.job import Job, Progress
from pipeline.warming import warm_up

__all__ = [
    "Board",
    "Cancelled",
    "Grid",
    "Group",
    "Hints",
    "InputError",
    "Job",
    "Photo",
    "Piece",
    "Progress",
    "Puzzle",
    "Sighting",
    "Spot",
    "UnreadCard",
    "add_photos",
    "add_piece",
    "apply_remedy",
    "as_table_now",
    "detect",
    "find",
    "find_added",
    "mostly_known",
    "reassemble",
    "redo",
    "remove_photo",
    "remove_piece",
    "solve",
    "solve_puzzle",
    "tiles",
    "undo",
    "update",
    "use_device",
    "warm_up",
]
