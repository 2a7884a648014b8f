from . import assembly, edits, errors, export, guidance, images, project, rendering, tiles
from .board import Board, Grid, Place, Spot
from .core.table import Group, Photo, UnreadCard
from .edits.steps import redo, undo
from .errors import Cancelled, InputError
from .following.asking import find, find_added, with_laid
from .following.remedies import apply_remedy
from .following.updating import as_table_now, mostly_known, update
from .hints import Hints
from .identity.inventory import add_photos, add_piece
from .identity.removal import remove_photo, remove_piece
from .piece import Piece, Sighting
from .puzzle import Puzzle
from .solving import detect, reassemble, solve, solve_puzzle
from .system.job import Job, Progress
from .warming import warm_up

def use_device(name: str) -> None: ...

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
    "Place",
    "Progress",
    "Puzzle",
    "Sighting",
    "Spot",
    "UnreadCard",
    "add_photos",
    "add_piece",
    "apply_remedy",
    "as_table_now",
    "assembly",
    "detect",
    "edits",
    "errors",
    "export",
    "find",
    "find_added",
    "guidance",
    "images",
    "mostly_known",
    "project",
    "reassemble",
    "redo",
    "remove_photo",
    "remove_piece",
    "rendering",
    "solve",
    "solve_puzzle",
    "tiles",
    "undo",
    "update",
    "use_device",
    "warm_up",
    "with_laid",
]
