"""Pieces that lie with their back up: bare card, in a colour that nothing printed has."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.core.table import Photo
from pipeline.identity.settings import IDENTITY
from pipeline.images import decode
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.puzzle import Aside
from pipeline.system.job import Job

PICTURE_PX = 512  # along its longer side; only its colours are compared with the backs'
LIGHT_WEIGHT = np.array([0.4, 1, 1], np.float32)  # lightness changes most across a table


class Surface(NamedTuple):
    colours: Array  # (samples, 3) Lab
    mean: Array
    spread: float  # about an even slope of light


def face_down(pieces: Sequence[Piece], picture: Photo | None = None, job: Job | None = None) -> set[int]:
    """The ids of pieces that seem to be face down.

    The networks take plain sky for bare card too. But sky runs on into pieces that show something else, and into the
    picture, and the colour of a back does neither.
    """
    job = job or Job()
    parts = list[Array]()

    @cache
    def surface_of(piece: Piece) -> Surface:
        job.check()
        return _surface(piece)

    suspects = [piece for piece in pieces if piece.back > 0.5 and surface_of(piece).spread < IDENTITY.printed_spread]
    if suspects and picture is not None:
        small = _lab(
            cv2.resize(
                decode(picture, longest=PICTURE_PX), (12 * IDENTITY.colour_samples,) * 2, interpolation=cv2.INTER_AREA
            )
        )
        parts += list(
            small.reshape(12, IDENTITY.colour_samples, 12, IDENTITY.colour_samples, 3)
            .swapaxes(1, 2)
            .reshape(-1, IDENTITY.colour_samples**2, 3)
        )

    def printed() -> Iterator[Array]:
        """Lazily, since a colour that is printed at all is soon met."""
        return chain(
            parts, (surface.colours for surface in map(surface_of, pieces) if surface.spread > IDENTITY.printed_spread)
        )

    def is_back(piece: Piece) -> bool:
        job.check()
        return not _appears(surface_of(piece).mean, printed())

    if not suspects or next(printed(), None) is None:
        return set()
    return {piece.id for piece in suspects if is_back(piece)}


def with_doubtful_backs(in_play: Sequence[Piece], pieces: Sequence[Piece], aside: Mapping[int, Aside]) -> list[Piece]:
    """A few pieces that look like backs may be dull print, so they get their chance of a place. Many are backs."""
    backs = {piece_id for piece_id, why in aside.items() if why == Aside.FACE_DOWN}
    tried = backs if len(backs) <= IDENTITY.doubtful_backs * len(in_play) else set()
    kept = tried.union(piece.id for piece in in_play)
    return [piece for piece in pieces if piece.id in kept]


def bare_card_noted(pieces: Sequence[Piece]) -> list[Note]:
    """With nothing printed to compare them with, backs cannot be set aside."""
    is_bare = sum(piece.back > 0.5 for piece in pieces) > IDENTITY.mostly_bare * len(pieces)
    return [Note(Kind.BARE_CARD)] if is_bare else []


def _appears(colour: Array, printed: Iterable[Array]) -> bool:
    """Whether a good part of any printed surface has this colour."""
    return any(
        np.mean(np.linalg.norm((own - colour) * LIGHT_WEIGHT, axis=1) < IDENTITY.same_colour) > 0.3 for own in printed
    )


def _surface(piece: Piece) -> Surface:
    height, width = piece.crop.shape[:2]
    size = (
        max(1, round(width * IDENTITY.colour_samples / piece.size)),
        max(1, round(height * IDENTITY.colour_samples / piece.size)),
    )
    small = cv2.resize(piece.crop, size, interpolation=cv2.INTER_AREA)
    inside = cv2.erode(small[..., 3], np.ones((2 * IDENTITY.rim_samples + 1,) * 2, np.uint8), borderValue=0)
    ys, xs = np.nonzero(inside >= min(128, inside.max()))
    colours = _lab(small[..., :3])[ys, xs]
    design = np.column_stack([xs, ys, np.ones(len(xs))])
    rest = colours - design @ np.linalg.lstsq(design, colours)[0]
    return Surface(colours, colours.mean(axis=0), float(np.sqrt(np.square(rest).sum(axis=1).mean())))


def _lab(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
