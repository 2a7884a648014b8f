"""What the page says of the photos that wait in the inbox."""

import zlib

from msgspec import Struct

from app.phone.inbox import Inbox
from app.state import wording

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
