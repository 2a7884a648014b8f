"""How a slanted camera foreshortens a photo. It skews every piece's corners the same way, and their cut does not."""

from collections.abc import Sequence

import numpy as np

from pipeline.piece import Piece

DOUBT = 1.5  # holds back what the pieces cannot show, as when they are few or all lie the same way up
MOST_SKEW = 0.6  # the cosine of a corner's angle beyond which the corner was misread


def foreshortening(pieces: Sequence[Piece]) -> complex:
    """The s for which z - s * conj(z) makes the corners of one photo's pieces most nearly right angles."""
    a, b, c, d = (np.array([piece.corners for piece in pieces]) @ np.array([1, 1j])).T
    across, down = b - a + c - d, d - a + c - b
    lengths = np.abs(across * down) + 1e-9
    product, skews = across * down / lengths, (across * down.conj()).real / lengths
    terms = np.column_stack([product.real, product.imag]) * (np.abs(skews) < MOST_SKEW)[:, None]
    # The angles are linear in 2s / (1 + |s|^2).
    squash = complex(*np.linalg.solve(terms.T @ terms + DOUBT * np.eye(2), terms.T @ skews))
    squash /= max(1, abs(squash) / 0.9)
    return squash / (1 + (1 - abs(squash) ** 2) ** 0.5)


def slant(pieces: Sequence[Piece]) -> float:
    """Degrees from overhead, at least."""
    strength = abs(foreshortening(pieces))
    return float(np.degrees(np.arccos((1 - strength) / (1 + strength))))
