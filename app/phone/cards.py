"""What the page's panels hold: the photos that wait, the sets, the missing pieces, and the puzzle's set-up."""

import zlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from app.drawing import palette
from app.phone.inbox import Inbox
from app.state import changes, wording
from app.state.table import table_photos
from app.state.workspace import Workspace, library
from app.state.workspace.bookmark import key_of
from pipeline.core.layout import Hole
from pipeline.core.table import Photo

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


def offer_of(inbox: Inbox) -> Offer | None:
    if not (batch := inbox.waiting):
        return None
    title, text = KNOWN_PIECES if batch.question else OFFERS[batch.job]
    photos = [Thumbnail(photo.id, photo.name) for photo in batch.photos]
    number = zlib.crc32(ascii([photo.id for photo in photos]).encode())
    uses = {name: USES[name] for name in inbox.uses(batch)}
    return Offer(number, title, text, photos, uses, takes_more=batch.job == "table")


def sets_of(workspace: Workspace) -> dict[str, Any]:
    display = workspace.display
    sets = [
        {
            "letter": each.letter,
            "name": wording.set_name(workspace.document.shown, each),
            "colour": colour.name(),
            "isChosen": each == display.pile,
        }
        for each, colour in zip(display.sets, palette.SETS, strict=False)
    ]
    return {"by": display.sort_by, "sets": sets}


def missing_of(workspace: Workspace) -> dict[str, Any] | None:
    puzzle = workspace.document.shown
    if not workspace.display.is_all:
        return None
    places = [
        {"cell": (gap.y, gap.x) if isinstance(gap, Hole) else gap, "name": name}
        for gap, name in wording.missing_places(puzzle).items()
    ]
    return {"text": wording.whats_missing(puzzle), "places": places}


def setup_of(workspace: Workspace) -> dict[str, Any]:
    puzzle = workspace.document.puzzle
    picture = puzzle.picture if workspace.display.shows_picture else None
    photos = table_photos(puzzle).values()
    return {
        "size": wording.size_given(puzzle),
        "sizeFound": wording.size_found(puzzle),
        "cut": puzzle.hints.cut or "auto",
        "cutFound": wording.cut_found(puzzle),
        "awaitsCorners": bool(picture) and changes.awaits_corners(puzzle) and not workspace.solver.working,
        "lid": picture
        and {"url": f"{photo_url(picture)}/large", "size": picture.size, "corners": changes.corners_to_adjust(puzzle)},
        "photos": [{"id": photo.id, "name": photo.name, "url": f"{photo_url(photo)}/small"} for photo in photos],
        "recent": [{"id": key, "name": path.stem} for key, path in other_projects(workspace).items()],
    }


def other_projects(workspace: Workspace) -> dict[str, Path]:
    """By a key, so that no request names a file."""
    own = workspace.document.path and key_of(workspace.document.path)
    return {key: path for path in library.recent() if (key := key_of(path)) != own}


def photo_url(photo: Photo) -> str:
    return f"photo/{quote(photo.id, safe='')}"
