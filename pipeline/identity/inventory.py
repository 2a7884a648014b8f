"""Adding photos and pieces. New pieces go to the tray until the puzzle is solved again."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import chain, count

import numpy as np

from pipeline import lazy
from pipeline.board import SURE
from pipeline.core.table import Photo, UnreadCard
from pipeline.errors import InputError, SwappedError
from pipeline.finding.photos import FINDING, Reading, read_photos
from pipeline.identity.lid import Lid, lid_among, picture_among, swap_noted
from pipeline.identity.removal import without_pieces
from pipeline.identity.settings import IDENTITY
from pipeline.images import decode
from pipeline.inputs.checks import check_totals
from pipeline.matching.built.overlays import overlays_in
from pipeline.matching.picture import Picture
from pipeline.notes import RETAKE, Kind, Note
from pipeline.piece import Box, Piece
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job
from pipeline.system.spill import Spill
from pipeline.system.threads import meanwhile

STAGES = ("YOLO", "Crops")


def add_photos(puzzle: Puzzle, photos: Sequence[Photo], job: Job | None = None) -> Puzzle:
    """Find the pieces of the new photos alone. One without any gets a note, unless that leaves no card at all."""
    job = job or Job()
    check_totals([*puzzle.photos, *photos])
    index = len(puzzle.photos)
    stages = tuple(dict.fromkeys(STAGES + puzzle.stages))
    puzzle = replace(puzzle, photos=_with_own_ids(puzzle.photos, photos), stages=stages)
    photos = puzzle.photos[index:]

    @cache  # so that the window need not draw a piece twice
    def numbered(piece_id: int, piece: Piece) -> Piece:
        return replace(piece, id=piece_id, photo=index)

    def glimpse(pieces: list[Piece]) -> None:
        job.preview(replace(puzzle, pieces=(*puzzle.pieces, *map(numbered, count(puzzle.next_piece_id), pieces))))

    held = sum(piece.crop.nbytes for piece in puzzle.pieces)
    with (
        meanwhile(partial(_prepare_picture, puzzle)),
        closing(read_photos(photos, job, glimpse if job.on_preview else None)) as readings,
        Spill(held) as spill,
    ):
        for reading in readings:
            puzzle = _with_reading(puzzle, index, reading, spill)
            index = index + 1
            numbered.cache_clear()
            check_totals(puzzle.photos[:index], len(puzzle.pieces))
            job.preview(puzzle)
    if not (puzzle.pieces or puzzle.groups or puzzle.unread or _show_the_picture(photos, puzzle)):
        if puzzle.picture and swap_noted(puzzle.table, puzzle.picture, puzzle.hints, job):
            raise SwappedError(
                f"{photos[0].name} shows no pieces, and the picture, {puzzle.picture.name}, does. "
                "They were given the wrong way round: swap them.",
                puzzle,
            )
        raise InputError(f"No loose pieces were found in {any_of(photos)}. {RETAKE}")
    return puzzle


def _prepare_picture(puzzle: Puzzle) -> None:
    """What matching will ask of it, for which a core is free while the networks load."""
    if puzzle.picture:
        picture = Picture.of(puzzle.picture)
        if not (puzzle.corners or puzzle.hints.corners):
            _ = picture.candidates


def any_of(photos: Sequence[Photo]) -> str:
    """Their name in a sentence about what none of them shows."""
    return photos[0].name + (" or the other photos" if len(photos) > 1 else "")


def with_lid_found(puzzle: Puzzle, job: Job) -> Puzzle:
    """A photo of the lid among those of the pieces becomes the picture, and what was read on the lid is forgotten."""
    if len(puzzle.photos) < 2:
        return puzzle
    if puzzle.picture:
        copies = [] if puzzle.hints.corners else picture_among(puzzle.table, puzzle.picture)
        return reduce(_without_lid, copies, puzzle)
    # One that was taken before is not taken again, so that the person can take the picture away.
    taken = {note.photo_id for note in puzzle.advice if note.kind is Kind.TAKEN_AS_PICTURE}
    puzzle = replace(puzzle, advice=tuple(note for note in puzzle.advice if note.kind is not Kind.MAY_BE_PICTURE))
    if (lid := lid_among(puzzle.table, puzzle.hints, taken, job)) is None:
        return puzzle
    if lid.chance >= SURE:
        return with_lid_as_picture(puzzle, lid)
    question = Note.about(puzzle.photos[lid.photo], Kind.MAY_BE_PICTURE)
    question = replace(question, hints=replace(puzzle.hints, corners=None), picture="take")
    return replace(puzzle, advice=(*puzzle.advice, question))


def with_lid_as_picture(puzzle: Puzzle, lid: Lid) -> Puzzle:
    photo = puzzle.photos[lid.photo]
    puzzle = _without_lid(puzzle, lid)
    advice = (*puzzle.advice, Note.about(photo, Kind.TAKEN_AS_PICTURE))
    return replace(puzzle, picture=photo, hints=replace(puzzle.hints, corners=None), advice=advice)


def _without_lid(puzzle: Puzzle, lid: Lid) -> Puzzle:
    """The photo stays listed, so that the others keep their indices."""
    photo = puzzle.photos[lid.photo]
    on_lid = {piece.id for piece in puzzle.table.pieces_in(lid.photo) if lid.covers(piece.center, photo)}
    return replace(
        without_pieces(puzzle, on_lid),
        groups=tuple(g for g in puzzle.groups if g.photo_id != photo.id or not lid.covers(g.center, photo)),
        unread=tuple(card for card in puzzle.unread if card.photo_id != photo.id),
        advice=tuple(n for n in puzzle.advice if n.photo_id != photo.id or n.kind is Kind.TAKEN_AS_PICTURE),
        highest_group_id=puzzle.next_group_id - 1,
    )


def _show_the_picture(photos: Sequence[Photo], puzzle: Puzzle) -> bool:
    """As a finished puzzle does, whose cuts may be too fine to see. It takes a grid or a count to say what is built."""
    if not (puzzle.picture and puzzle.hints.cell_count):
        return False
    others = (photo for photo in photos if photo.data != puzzle.picture.data)
    return any(next(overlays_in(decode(photo), Picture.of(puzzle.picture)), None) for photo in others)


def _with_reading(puzzle: Puzzle, index: int, reading: Reading, spill: Spill) -> Puzzle:
    found, new, notes = reading
    photo = puzzle.photos[index]
    pieces = [
        replace(piece, id=piece_id, photo=index, crop=spill.kept(piece.crop))
        for piece_id, piece in enumerate(new, puzzle.next_piece_id)
    ]
    groups = [
        replace(group, id=group_id, photo_id=photo.id)
        for group_id, group in enumerate(found.joined, puzzle.next_group_id)
    ]
    unread = [UnreadCard(photo.id, region.outlines) for region in (*found.unread, *found.cut_off)]
    return replace(
        puzzle,
        pieces=(*puzzle.pieces, *pieces),
        groups=(*puzzle.groups, *groups),
        unread=(*puzzle.unread, *unread),
        advice=(*puzzle.advice, *notes),
    )


def add_piece(puzzle: Puzzle, photo_index: int, box: Box, job: Job | None = None) -> Puzzle:
    """Trace a piece that the detector missed, from a box drawn round it."""
    photo = puzzle.photos[photo_index]
    pixels = decode(photo)
    job = job or Job()
    usable = min(box[2] - box[0], box[3] - box[1]) >= IDENTITY.smallest_box_px
    traced = lazy.read_box(pixels, np.array(box, float), job, lambda: job.report(FINDING)) if usable else None
    if traced is None:
        raise InputError(f"No piece was found in that part of {photo.name}. Draw a box closely round one whole piece.")
    piece = traced.as_piece(pixels, puzzle.next_piece_id, photo_index)
    for other in puzzle.pieces:
        if (
            other.photo == photo_index
            and np.hypot(*np.subtract(other.center, piece.center)) < IDENTITY.known_piece_distance * piece.size
        ):
            raise InputError(f"That is piece {other.id}, which is already known. Delete it first to trace it again.")
    unread = tuple(card for card in puzzle.unread if card.photo_id != photo.id or not _is_all_of(piece, card))
    return replace(puzzle, pieces=(*puzzle.pieces, piece), unread=unread)


def _is_all_of(piece: Piece, card: UnreadCard) -> bool:
    edge = card.outlines[0]
    low, high = np.reshape(piece.box, (2, 2))
    return bool(
        (
            (edge > low - IDENTITY.known_piece_distance * piece.size)
            & (edge < high + IDENTITY.known_piece_distance * piece.size)
        ).all()
    )


def _with_own_ids(known: Sequence[Photo], added: Sequence[Photo]) -> tuple[Photo, ...]:
    """All the photos. One image may be given twice, and then needs a second id."""
    photos = list(known)
    taken = {photo.id for photo in known}
    for photo in added:
        copies = (replace(photo, id=f"{photo.id}-{copy}") for copy in count(2))
        photos.append(next(each for each in chain([photo], copies) if each.id not in taken))
        taken.add(photos[-1].id)
    return tuple(photos)
