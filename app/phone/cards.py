"""What the page says of the piece in the hand or the selection, and of the photos that wait in the inbox."""

import zlib
from typing import NamedTuple

from msgspec import Struct

from app.drawing.piece_art import PieceArt, Sprite
from app.phone.inbox import Inbox
from app.state import wording
from app.state.display import Reveal
from app.state.workspace import Workspace
from pipeline.board import Cell, Spot

KNOWN_PIECES = (wording.MOSTLY_KNOWN, "Is this your table as it is now, or are they more pieces?")
OFFERS = {
    "table": ("Is that all of your table?", "A loose piece that is in none of these photos is listed as not seen."),
    "add": ("Not added yet", "The work on these photos was stopped."),
    "box": ("Not the picture yet", "The work on this photo of the box was stopped."),
}
USES = {
    "add": "Add to the puzzle",
    "box": "Use as the picture",
    "table": "That is all",
    "table-now": "My Table Now",
    "more-pieces": wording.MORE_PIECES,
    "where": wording.WHERE_THEY_GO,
}


class Card(NamedTuple):
    topic: str  # the same for each card that tells more of one thing
    title: str
    facts: str
    hint: str = ""  # the button that gives more away
    sprite: Sprite | None = None
    spot: Spot | None = None  # if it may be seen
    region: Spot | None = None  # if only the part of the board round it may
    laid: bool = False


class Thumbnail(Struct):
    id: str
    name: str


class Offer(Struct, rename="camel"):
    id: int  # it changes with the photos, so that a late tap cannot use or discard others
    title: str
    text: str
    photos: list[Thumbnail]
    uses: dict[str, str]  # each one's name, and the words on its button
    takes_more: bool


def card_of(workspace: Workspace, art: PieceArt) -> Card | None:
    selection = workspace.selection
    if workspace.hand.answer:
        return _in_hand(workspace, art)
    if selection.piece:
        return _piece(workspace, art, selection.piece)
    if selection.cell:
        return _cell(workspace, selection.cell)
    if group := selection.group:
        return Card("group", wording.group_title(group), "" if group.placed else wording.GROUP_NOT_PLACED)
    return None


def offer_of(inbox: Inbox) -> Offer | None:
    if not (batch := inbox.waiting):
        return None
    title, text = KNOWN_PIECES if batch.question else OFFERS[batch.job]
    photos = [Thumbnail(photo.id, photo.name) for photo in batch.photos]
    number = zlib.crc32(ascii([photo.id for photo in photos]).encode())
    uses = {name: USES[name] for name in inbox.uses(batch)}
    return Offer(number, title, text, photos, uses, takes_more=batch.job == "table")


def _in_hand(workspace: Workspace, art: PieceArt) -> Card:
    hand = workspace.hand
    assert hand.answer
    topic = f"hand-{hand.answer.piece.id}" if hand.answer.known else "hand"
    facts = wording.hand_facts(workspace.document.puzzle, hand)
    card = Card(topic, wording.hand_title(hand), facts, wording.SHOW_MORE[hand.revealed], art.in_hand(hand.answer))
    return card._replace(region=hand.spot) if hand.is_place_hidden else card._replace(spot=hand.spot)


def _piece(workspace: Workspace, art: PieceArt, piece_id: int) -> Card:
    puzzle = workspace.document.shown
    spot = puzzle.board.spots.get(piece_id)
    revealed = workspace.display.revealed(piece_id) if spot else Reveal.CELL
    hint = wording.SHOW_MORE[revealed]
    card = Card(f"piece-{piece_id}", f"Piece {piece_id}", wording.PLACE_HIDDEN, hint, art.sprites.get(piece_id))
    if revealed is Reveal.NOTHING:
        return card
    if revealed is Reveal.REGION:
        return card._replace(facts=wording.REGION_MARKED, region=spot)
    return card._replace(facts=wording.facts(puzzle, piece_id), spot=spot, laid=piece_id in puzzle.board.laid)


def _cell(workspace: Workspace, cell: Cell) -> Card:
    puzzle = workspace.document.shown
    place = wording.place(puzzle, Spot(*cell, 0))
    if cell in puzzle.constraints.filled:
        return Card("built", "Built already", place)
    if (0, *cell) in puzzle.board.occupants():
        return Card("gap", "Gap", place, wording.SHOW_PIECE)
    return Card("gap", "Gap", f"{place}\nNo photo shows a piece for it.")
