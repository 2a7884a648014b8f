"""What the page says of the photos that wait in the inbox."""

import zlib

from msgspec import Struct

from app.phone.inbox import Inbox

KNOWN_PIECES = ("Most of these pieces are known already", "Is this your table as it is now, or are they more pieces?")
WORDS = {
    "table": ("Is that all of your table?", "A loose piece that is in none of these photos is listed as not seen."),
    "add": ("Not added yet", "The work on these photos was stopped."),
    "box": ("Not the picture yet", "The work on this photo of the box was stopped."),
}


class Thumbnail(Struct):
    id: str
    name: str


class Offer(Struct, rename="camel"):
    id: int  # it changes with the photos, so that a late tap cannot use or discard others
    title: str
    text: str
    photos: list[Thumbnail]
    uses: list[str]  # the buttons
    takes_more: bool


def offer_of(inbox: Inbox) -> Offer | None:
    if not (batch := inbox.waiting):
        return None
    title, text = KNOWN_PIECES if batch.question else WORDS[batch.job]
    photos = [Thumbnail(photo.id, photo.name) for photo in batch.photos]
    number = zlib.crc32(ascii([photo.id for photo in photos]).encode())
    return Offer(number, title, text, photos, list(inbox.uses(batch)), takes_more=batch.job == "table")
