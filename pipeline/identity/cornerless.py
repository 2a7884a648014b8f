"""Another sighting of a piece that has no true corners."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline.board import Place
from pipeline.geometry.outlines import factors_of, levelled_outlines, matrices_of
from pipeline.geometry.rim import rim_colours
from pipeline.geometry.shape import with_corners
from pipeline.identity.settings import IDENTITY
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle

STRIDE = 2  # between the rim points that are compared


def with_corners_like(new: Sequence[Piece], known: Sequence[Piece]) -> tuple[Piece, ...]:
    """Each with the corners of the known piece that it looks most like.

    Tracing gives such a piece any four points for corners, and recognising it needs the same four.
    """
    if not (new and known):
        return tuple(new)
    outlines, colours = _spectra(known)
    energies = np.square(np.abs(colours)).sum(axis=(1, 2)) + np.square(np.abs(outlines)).sum(axis=1)
    cornered = []
    for piece, outline, colour in zip(new, *_spectra(new), strict=True):
        # The products of the two rims at every shift along them; the best turn only gives the first its phase.
        turned = np.fft.fft(outline * outlines.conj(), axis=1)
        printed = np.fft.fft((colour * colours.conj()).sum(axis=2), axis=1).real
        likeness = np.abs(turned) + printed - energies[:, None] / 2
        index, shift = np.unravel_index(likeness.argmax(), likeness.shape)
        other = known[index]
        factor = turned[index, shift] / abs(turned[index, shift]) * (piece.face[1] / other.face[1]) ** 0.5
        corners = (other.corners @ np.array([1, 1j]) - other.face[0]) * factor + piece.face[0]
        cornered.append(with_corners(piece, np.column_stack([corners.real, corners.imag])))
    return tuple(cornered)


def resighted(puzzle: Puzzle, sightings: Iterable[Piece]) -> Puzzle:
    """With its places and their evidence turned to suit these new sightings, which count their sides as the old do."""
    cut = puzzle.evidence.free
    if cut is None:
        return puzzle
    row_of = {piece_id: row for row, piece_id in enumerate(puzzle.evidence.ids)}
    levels = cut.levels.copy()
    turns = np.ones(len(levels), np.complex64)  # from each piece as it lies now to how it lay
    places = dict(puzzle.board.places)
    for piece in sightings:
        if piece.id in row_of and piece is not (old := puzzle.by_id[piece.id]):
            row = row_of[piece.id]
            level = levels[row] @ _linear_map(piece, old)
            turns[row] = np.exp(1j * np.angle(factors_of(level)))
            levels[row] = matrices_of(turns[[row]].conj())[0] @ level
            if place := places.get(piece.id):
                places[piece.id] = Place.of(place.at, place.spin * turns[row], place.island)
    if picture := cut.picture:
        picture = replace(picture, poses=picture.poses._replace(spin=picture.poses.spin * turns[picture.poses.piece]))
    cut = replace(cut, levels=levels, outlines=cut.outlines * turns.conj()[:, None], picture=picture)
    return replace(puzzle, evidence=replace(puzzle.evidence, free=cut), board=replace(puzzle.board, places=places))


def _linear_map(source: Piece, target: Piece) -> Array:
    here, there = (piece.outline - piece.outline.mean(axis=0) for piece in (source, target))
    return np.linalg.lstsq(here, there)[0].T


def _spectra(pieces: Sequence[Piece]) -> tuple[Array, Array]:
    """Of each rim at an area of 1: its points, and its colours in the same measure."""
    levels = np.array([np.eye(2) / piece.face[1] ** 0.5 for piece in pieces])
    outlines = levelled_outlines(pieces, levels)
    colours = np.array([rim_colours(*each) for each in zip(pieces, levels, outlines, strict=True)])
    colours -= (1 - IDENTITY.rim_mean_weight) * colours.mean(axis=1, keepdims=True)
    return np.fft.fft(outlines[:, ::STRIDE]), np.fft.fft(colours[:, ::STRIDE] * IDENTITY.rim_colour_length, axis=1)
