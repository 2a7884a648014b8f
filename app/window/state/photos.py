"""Which of a puzzle's photos the window shows as the table."""

from pipeline.core.table import Photo
from pipeline.puzzle import Puzzle


def table_photos(puzzle: Puzzle) -> dict[int, Photo]:
    """By index. Past ones are left out, and so is a photo of the lid alone, which has become the picture."""
    with_card = {group.photo_id for group in puzzle.groups} | {card.photo_id for card in puzzle.unread}

    def is_lid(index: int, photo: Photo) -> bool:
        if puzzle.picture is None or photo.data != puzzle.picture.data:
            return False
        has_pieces = any(piece.photo == index for piece in puzzle.pieces)
        return not has_pieces and photo.id not in with_card

    return {index: photo for index, photo in enumerate(puzzle.photos) if not photo.past and not is_lid(index, photo)}
