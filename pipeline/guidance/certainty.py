"""How firmly a thing may be said. Its odds choose the words, here alone."""

from enum import IntEnum

from pipeline.board import SURE
from pipeline.notes import Kind
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle

WORTH_SAYING = 0.2  # the chance below which a place is only a guess
CANNOT_TELL = "I can't tell"
SMALL_PX = 60  # along a piece
PLAIN_SPREAD = 14  # levels of 255, across its print
GLARE_LEVEL = 245  # of 255, in every channel
GLARE_SHARE = 0.15  # of its face


class Certainty(IntEnum):
    UNKNOWN = 0
    PERHAPS = 1
    FACT = 2

    @classmethod
    def of(cls, chance: float) -> "Certainty":
        return cls.FACT if chance >= SURE else cls.PERHAPS if chance >= WORTH_SAYING else cls.UNKNOWN


def chance_of(puzzle: Puzzle, piece_id: int) -> float:
    """That it lies rightly in the picture, whatever the numbers of its row and column."""
    return min(1.0, puzzle.board.confidence.get(piece_id, 0) / (puzzle.evidence.grid_chance or 1))


def is_a_guess(puzzle: Puzzle, piece_id: int) -> bool:
    """Whether it is on the board only because it had to go somewhere."""
    is_ours = piece_id in puzzle.board.placed and piece_id not in puzzle.constraints.on_board
    return is_ours and Certainty.of(chance_of(puzzle, piece_id)) is Certainty.UNKNOWN


def lacks_grid(puzzle: Puzzle) -> bool:
    """Whether its places are known in the picture, but not the rows and columns that they may well have."""
    return bool(puzzle.corners) and not (puzzle.is_free_cut or puzzle.has_sure_grid)


def hedged(claim: str, chance: float) -> str:
    """Such as "Perhaps row 2, column 3". The claim starts with a capital."""
    match Certainty.of(chance):
        case Certainty.FACT:
            return claim
        case Certainty.PERHAPS:
            return perhaps(claim)
    return f"A guess: {claim[0].lower()}{claim[1:]}"


def perhaps(claim: str) -> str:
    return f"Perhaps {claim[0].lower()}{claim[1:]}"


def percent(chance: float) -> str:
    """Rounded down, so that nothing short of sure reads as sure."""
    return f"{int(100 * chance + 1e-6)}%" if chance >= 0.01 else "Under 1%"


def how_likely(chance: float) -> str:
    return f"Sure: {percent(chance)}" if Certainty.of(chance) is Certainty.FACT else f"{percent(chance)} likely"


def why_unknown(puzzle: Puzzle, piece: Piece) -> list[str]:
    """The likeliest cause, and the one thing most worth trying. `puzzle` has the piece's photo."""
    face = piece.crop[..., :3][piece.crop[..., 3] > 127]
    if piece.face[1] < SMALL_PX**2:
        return ["It is small in its photo.", "Try a closer photo."]
    if _is_blurred(puzzle, piece):
        return ["Its photo is blurred.", "Try again in more light, holding still."]
    if not puzzle.corners:
        return ["No neighbour suits it clearly.", "Try a photo of the box."]
    if len(face) and (face.min(axis=1) >= GLARE_LEVEL).mean() > GLARE_SHARE:
        return ["Much of it is white, as under glare.", "Try again in softer light."]
    if len(face) and face.std(axis=0).max() < PLAIN_SPREAD:
        return ["Its print is too plain.", "Keep it until the pieces round it are laid."]
    if not (puzzle.hints.cell_count or puzzle.has_sure_grid or puzzle.is_free_cut):
        return ["The size of the pieces is not known.", "Give the piece count on the box."]
    return ["No place suits it clearly.", "Try a closer photo, from straight above."]


def _is_blurred(puzzle: Puzzle, piece: Piece) -> bool:
    photo_id = puzzle.photos[piece.photo].id
    return any(note.kind is Kind.BLURRED and note.photo_id == photo_id for note in puzzle.advice)
