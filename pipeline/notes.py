"""Warnings and advice for the person. Code reads a note's kind and values; its words are made here alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from pipeline.core.table import Photo
from pipeline.hints import Hints

RETAKE = "Lay them apart and face up, and photograph them from above."

PictureChange = Literal["keep", "mirror", "drop", "swap", "mirror photos", "take"]


class Wording(NamedTuple):
    """Templates for `str.format`."""

    sentence: str
    verb: str = ""  # on the button that takes up the remedy
    singular: str = ""  # the sentence where `count` is 1


class Kind(Enum):
    """Projects store these names."""

    # About one photo
    SMALL_PIECES = Wording(
        "The pieces in {photo} are only {pixels} pixels wide. "
        "Use the full-size original, or move closer and take several photos."
    )
    BLURRED = Wording("{photo} is blurred. Take it again in more light, holding still, focused on a piece.")
    NO_CARD = Wording("No loose pieces were found in {photo}. " + RETAKE)
    ONLY_JOINED = Wording("No loose pieces were found in {photo}. Its pieces are joined already.")
    ONLY_UNREAD = Wording("No loose pieces were found in {photo}.")
    STEEP = Wording(
        "{photo} was taken at a steep slant, so pieces may be missed or misread. Take it again from straight above."
    )
    HEAP = Wording(
        "Something in {photo} could not be read as pieces, and is outlined. "
        "If it is a heap, spread it out and take the photo again.",
        singular="Something in {photo} could not be read, and is outlined. "
        "If it is a piece, lay it clear of the rest and take the photo again.",
    )
    CUT_OFF = Wording(
        "The edge of {photo} cuts through {count} pieces, which are left out. Leave a margin round the pieces.",
        singular="The edge of {photo} cuts through a piece, which is left out. Leave a margin round the pieces.",
    )
    TAKEN_AS_PICTURE = Wording("{photo} shows the finished picture, so it was taken as the box picture.")
    MAY_BE_PICTURE = Wording(
        "Is {photo} the box picture? It shows no pieces laid out, but the others were not clearly found in it.",
        "Use as the Picture",
    )
    LID_LEFT_OUT = Wording(
        "What looks like joined work in {photo} shows pieces that are still loose, "
        "so it was taken for the box lid and left out."
    )

    # About the picture
    OWN_PHOTO = Wording(
        "{picture} was given both as the pieces and as the picture, so it was solved without a picture. "
        "Give a photo of the box, or if the box is in this one, mark its corners.",
        "Solve Without It",
    )
    SWAPPED = Wording(
        "The picture, {picture}, shows loose pieces. Were it and the pieces given the wrong way round?", "Swap Them"
    )
    OTHER_PICTURE = Wording(
        "The pieces could not be found in the picture, so they were put together without it. It may be of "
        "another puzzle. If it is the right one, {check_corners}.",
        "Solve Without It",
    )
    TOO_FEW = Wording(
        "The picture was left out, since too few pieces were seen to find in it. Add more pieces, or {check_corners}.",
        "Solve Without It",
    )
    TOO_PLAIN = Wording(
        "These pieces are too plain to be found in the picture, so they were put together without it. "
        "Add some with a clear print{or_give}.",
        "Solve Without It",
    )
    MIRRORED = Wording(
        "Either the picture or the photo of the pieces is mirrored, as a front camera leaves it. "
        "It was taken to be the picture, which was read from right to left.",
        "Flip the Picture",
    )
    MIRRORED_PHOTOS = Wording(
        "If the photo of the pieces is mirrored, and not the picture, the columns are shown in reverse order.",
        "Flip the Photos",
    )
    DOUBTFUL_PICTURE = Wording(
        "Few pieces were recognised in the picture. Check its corners, and that it is of this puzzle."
    )

    # About the grid
    OTHER_GRID = Wording(
        "These pieces fit {rows}x{cols}, not {given_rows}x{given_cols}, so none of them is sure. Use {rows}x{cols}?",
        "Use {rows}x{cols}",
    )
    TURNED_GRID = Wording(
        "The picture has {rows} rows and {cols} columns, so {given_rows}x{given_cols} was taken the other way round."
    )
    OTHER_COUNT = Wording(
        "These pieces fit a puzzle of about {cells:,} ({rows}x{cols}), not the {given:,} given. Check the count.",
        "Use {cells:,}",
    )
    DOUBTFUL_GRID = Wording(
        "These pieces leave the numbers of the rows and columns in doubt, though their spots in the picture may be "
        "certain. Add some edge pieces{or_give}."
    )

    # About the pieces
    MOVED_BY_GRID = Wording(
        "{count:,} pieces that were sure have moved, because the new pieces show that the grid is {rows}x{cols}.",
        singular="One piece that was sure has moved, because the new pieces show that the grid is {rows}x{cols}.",
    )
    MOVED = Wording(
        "{count:,} pieces that were sure have moved, because the new pieces have changed the evidence.",
        singular="One piece that was sure has moved, because the new pieces have changed the evidence.",
    )
    BARE_CARD = Wording(
        "The pieces look like bare card. If they lie face down, turn them over and take the photo again."
    )
    ALIKE_SIDES = Wording(
        "Many sides look alike, with pieces {pixels} pixels wide, so few are sure. Add the rest of the box if there is "
        "more, or more photos of the same pieces, from closer and on a plain ground of another colour."
    )
    MIXED_PICTURES = Wording(
        "The tiles seem to come from {count} pictures, which are shown apart. "
        "If they are one, give the number of pieces."
    )
    PIECES_WITHOUT_DINOV2 = Wording("{cause}")
    TILES_WITHOUT_DINOV2 = Wording("{cause} The tiles were placed without it, so more of them may be wrong.")

    SENTENCE = Wording("{sentence}", "{verb}")  # from a project of format 1 or 2, which kept only the words


class Remedy(NamedTuple):
    """A cure for the mistake that a note names."""

    note: str
    verb: str  # for a button, such as "Use 6x9"
    hints: Hints  # in place of the puzzle's
    picture: PictureChange = "keep"
    photo_id: str | None = None  # the photo to "take" as the picture


def given_in(hints: Hints) -> dict[str, int | str]:
    """The values of a note that must not ask for what the person has given already."""
    return {"has_grid": int(bool(hints.grid)), "has_corners": int(bool(hints.corners))}


def _requests(values: Mapping[str, int | str]) -> dict[str, str]:
    """Phrases that ask for what is lacking, by the values from `given_in`."""
    requests = {"has_grid": "give the grid", "has_corners": "mark the picture's corners"}
    lacking = " and ".join(request for name, request in requests.items() if not values.get(name))
    return {
        "or_give": f", or {lacking}" if lacking else "",
        "check_corners": "check its corners" if values.get("has_corners") else "mark the puzzle's corners in it",
    }


@dataclass(frozen=True)
class Note:
    kind: Kind
    values: Mapping[str, int | str] = field(default_factory=dict)
    photo_id: str | None = None  # a note about a photo lasts as long as the photo; each solve makes the others afresh
    hints: Hints | None = None  # with `picture`, what should have been given; None where there is no remedy
    picture: PictureChange = "keep"

    @classmethod
    def about(cls, photo: Photo, kind: Kind, **values: int) -> "Note":
        return cls(kind, {"photo": photo.name, **values}, photo.id)

    @property
    def text(self) -> str:
        wording = self.kind.value
        values = {**self.values, **_requests(self.values)}
        is_singular = wording.singular and self.values.get("count") == 1
        return (wording.singular if is_singular else wording.sentence).format_map(values)

    @property
    def remedy(self) -> Remedy | None:
        if self.hints is None:
            return None
        verb = self.kind.value.verb.format_map(self.values)
        return Remedy(self.text, verb, self.hints, self.picture, self.photo_id)
