"""Adding photos and pieces. New pieces go to the tray until the puzzle is solved again."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain, count
from typing import TYPE_CHECKING

import numpy as np

from models.arrays import Pixels
from pipeline.core.card import Group, UnreadCard
from pipeline.errors import InputError
from pipeline.finding.advice import RETAKE, card_notes, photo_advice
from pipeline.images import decode
from pipeline.inputs.checks import check_totals
from pipeline.piece import Box, Piece
from pipeline.puzzle import Photo, Puzzle
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel

if TYPE_CHECKING:
    from pipeline.finding.outlines import Traced

LOADING, FINDING = "Loading the models", "Finding pieces"
STAGES = ("YOLO", "Crops")
FALSE_PIECES = 2  # that a box picture may seem to show
EARLY_PIXELS = 50_000_000  # in the photos that are decoded ahead
SMALLEST_BOX_PX = 8
SAME_PLACE = 0.3  # piece sides


def add_photos(puzzle: Puzzle, photos: Sequence[Photo], job: Job | None = None) -> Puzzle:
    """Find the pieces of the new photos alone. One without any gets a note, unless that leaves no card at all."""
    job = job or Job()
    check_totals([*puzzle.photos, *photos])
    first = len(puzzle.photos)
    stages = tuple(dict.fromkeys(STAGES + puzzle.stages))
    puzzle = replace(puzzle, photos=_with_own_ids(puzzle.photos, photos), stages=stages)
    for index, pixels in enumerate(_decoded(photos, job), first):
        puzzle = _with_pieces_of(puzzle, index, pixels, (index - first, len(photos)), job)
        check_totals(puzzle.photos[: index + 1], len(puzzle.pieces))
        job.preview(puzzle)
    if not (puzzle.pieces or puzzle.groups or puzzle.unread):
        if puzzle.picture and shows_loose_pieces(puzzle.picture, 0, job):
            raise InputError(
                f"{photos[0].name} shows no pieces, and the picture, {puzzle.picture.name}, does. "
                "They were given the wrong way round: swap them."
            )
        raise InputError(f"No loose pieces were found in {any_of(photos)}. {RETAKE}")
    return puzzle


def any_of(photos: Sequence[Photo]) -> str:
    """Their name in a sentence about what none of them shows."""
    return photos[0].name + (" or the other photos" if len(photos) > 1 else "")


def shows_loose_pieces(picture: Photo, more_than: int, job: Job) -> bool:
    from pipeline.finding.table import read_table  # loads torch

    return len(read_table(decode(picture), job, lambda: job.report(FINDING)).pieces) > max(more_than, FALSE_PIECES)


def _decoded(photos: Sequence[Photo], job: Job) -> Iterator[Pixels]:
    """The first few are decoded while the networks load."""
    early = max(1, sum(total <= EARLY_PIXELS for total in accumulate(math.prod(photo.size) for photo in photos)))
    job.report(LOADING)
    with ThreadPoolExecutor(1, "decode") as thread:
        ahead = thread.map(decode, photos[:early])
        from pipeline.finding.table import networks  # loads torch

        job.report(LOADING)
        networks(job)
    yield from chain(ahead, map(decode, photos[early:]))


def _with_pieces_of(puzzle: Puzzle, index: int, pixels: Pixels, progress: tuple[int, int], job: Job) -> Puzzle:
    from pipeline.finding.lattices import fit_lattice
    from pipeline.finding.table import read_table

    photo, report = puzzle.photos[index], partial(job.report, FINDING, *progress)

    def as_piece(numbered: tuple[int, "Traced"]) -> Piece:
        return numbered[1].as_piece(pixels, numbered[0], index)

    glimpsed = cache(as_piece)  # so that the window need not draw a piece twice

    def glimpse(so_far: list["Traced"]) -> None:
        job.preview(replace(puzzle, pieces=(*puzzle.pieces, *map(glimpsed, enumerate(so_far, puzzle.next_piece_id)))))

    found = read_table(pixels, job, report, glimpse if job.on_preview else None)
    pieces = in_parallel(as_piece, enumerate(found.pieces, puzzle.next_piece_id), lambda _: report())
    groups = []
    for group_id, region in enumerate(found.joined, puzzle.next_group_id):
        lattice = fit_lattice(region.outlines, region.centres, found.piece_px)
        groups.append(Group(group_id, photo.id, region.outlines, region.center, lattice, region.centres))
    unread = [UnreadCard(photo.id, region.outlines) for region in (*found.unread, *found.cut_off)]
    notes = (*photo_advice(photo, pieces), *card_notes(photo, found))
    return replace(
        puzzle,
        pieces=(*puzzle.pieces, *pieces),
        groups=(*puzzle.groups, *groups),
        unread=(*puzzle.unread, *unread),
        notes=(*puzzle.notes, *notes),
        photo_notes={**puzzle.photo_notes, index: notes} if notes else puzzle.photo_notes,
    )


def add_piece(puzzle: Puzzle, photo_index: int, box: Box, job: Job | None = None) -> Puzzle:
    """Trace a piece that the detector missed, from a box drawn round it."""
    from pipeline.finding.table import read_box  # loads torch

    photo = puzzle.photos[photo_index]
    pixels = decode(photo)
    job, usable = job or Job(), min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_BOX_PX
    traced = read_box(pixels, np.array(box, float), job, lambda: job.report(FINDING)) if usable else None
    if traced is None:
        raise InputError(f"No piece was found in that part of {photo.name}. Draw a box closely round one whole piece.")
    piece = traced.as_piece(pixels, puzzle.next_piece_id, photo_index)
    for other in puzzle.pieces:
        if other.photo == photo_index and np.hypot(*np.subtract(other.center, piece.center)) < SAME_PLACE * piece.size:
            raise InputError(f"That is piece {other.id}, which is already known. Delete it first to trace it again.")
    unread = tuple(card for card in puzzle.unread if card.photo_id != photo.id or not _is_all_of(piece, card))
    return replace(puzzle, pieces=(*puzzle.pieces, piece), unread=unread)


def _is_all_of(piece: Piece, card: UnreadCard) -> bool:
    edge, (low, high) = card.outlines[0], np.reshape(piece.box, (2, 2))
    return bool(((edge > low - SAME_PLACE * piece.size) & (edge < high + SAME_PLACE * piece.size)).all())


def _with_own_ids(known: Sequence[Photo], added: Sequence[Photo]) -> tuple[Photo, ...]:
    """All the photos. One image may be given twice, and then needs a second id."""
    photos, taken = list(known), {photo.id for photo in known}
    for photo in added:
        copies = (replace(photo, id=f"{photo.id}-{copy}") for copy in count(2))
        photos.append(next(each for each in chain([photo], copies) if each.id not in taken))
        taken.add(photos[-1].id)
    return tuple(photos)
