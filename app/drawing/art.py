"""Everything that is prepared for drawing in the background."""

from app.drawing.group_art import GroupArt
from app.drawing.photo_art import PhotoArt
from app.drawing.piece_art import PieceArt
from app.state.document import Document


class Art:
    """Make it before the scenes that use it, so that it hears of each change first."""

    def __init__(self, document: Document) -> None:
        self.pieces = PieceArt(document)
        self.photos = PhotoArt(document)
        self.groups = GroupArt(document)
