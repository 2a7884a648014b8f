"""Labelling the loose pieces of a real photo. The finding networks propose, and SAM 2.1 settles their doubts."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from models import segmenter
from models.arrays import Pixels
from models.card import Card
from models.detector.boxes import Boxes, box_round
from models.detector.network import PIECE_PX
from models.outline.network import view_of
from models.scenes.cutouts import Cutout
from models.scenes.real import RealPhoto
from pipeline.finding.outlines import Traced, likely_pieces, trace_boxes
from pipeline.finding.regions import other_card
from pipeline.finding.survey import Surveyor, look
from pipeline.finding.table import is_cut_off, networks
from pipeline.finding.tracing import trace_outline
from pipeline.system.job import Job

CLOSE_LOOKS = (80, 112, 160, 224, 320)  # pixels along the photo
TABLE_LOOK = 640  # likewise
HOPELESS = -5.0  # log-odds from which SAM is asked
CERTAIN = 5.0  # and up to which
SHAPELY = 0.97  # the chance that a silhouette is a piece's, from which it is believed
AGREED = 0.88  # the share of their union that two outlines have in common
LEAST_NECK = 0.13  # piece sides, by which a blank or the neck of a tab lies inside the hull
SIZE_RANGE = 1.7  # by which a piece may be larger or smaller than is typical of its photo


class Teachers:
    def __init__(self, job: Job) -> None:
        self._detector, self._outliner = networks(job)

    @cached_property
    def _segmenter(self) -> segmenter.Segmenter:
        return segmenter.Segmenter()

    def label(self, photo: Pixels) -> RealPhoto:
        looks = [look(photo, length / max(photo.shape), self._detector) for length in CLOSE_LOOKS]
        looks += filter(None, [Surveyor(photo, self._detector).starting_at(TABLE_LOOK)])
        boxes = Boxes.joined([each.boxes for each in looks]).non_max_suppressed(0.7)
        candidates = likely_pieces(trace_boxes(photo, boxes, self._outliner, lambda _: None), photo, HOPELESS)
        checked = [each if each.log_odds > CERTAIN else self._second_opinion(photo, each) for each in candidates]
        pieces = [_cutout(photo, each) for each in checked if each and not is_cut_off(each.outline, photo)]
        pieces = [piece for piece in pieces if _interlocks(piece)]
        if not pieces:
            return RealPhoto(photo, [], is_whole=False)
        typical = np.median([piece.side for piece in pieces])
        pieces = [piece for piece in pieces if 1 / SIZE_RANGE < piece.side / typical < SIZE_RANGE]
        seen = look(photo, PIECE_PX / typical, self._detector)
        pieces = [piece for piece in pieces if seen.card_within(piece.outline)[Card.JOINED] < 0.5]
        return RealPhoto(photo, pieces, is_whole=not any(other_card(seen, [piece.outline for piece in pieces])))

    def _second_opinion(self, photo: Pixels, doubtful: Traced) -> Traced | None:
        """The piece as it is if SAM agrees, or SAM's outline if its bare silhouette is clearly that of a piece."""
        box = box_round(doubtful.outline)
        view, to_view = view_of(photo, box, segmenter.SIDE)
        zoom = to_view[0, 0]
        shift = to_view[:, 2]
        mask = self._segmenter(view, (box.reshape(2, 2) * zoom + shift).ravel())
        if (outline := trace_outline(mask)) is None:
            return None
        own = cv2.fillPoly(np.zeros_like(mask), [np.round(doubtful.outline * zoom + shift).astype(np.int32)], 1) > 0
        if (own & (mask > 0)).sum() > AGREED * (own | (mask > 0)).sum():
            return doubtful
        silhouette = cv2.fillPoly(np.full_like(view, 40), [np.round(outline).astype(np.int32)], (215, 160, 90))
        whole = Boxes(box_round(outline)[None], np.array([0.5]))
        traced = trace_boxes(silhouette, whole, self._outliner, lambda _: None)
        if not traced or traced[0].verdict < SHAPELY:
            return None
        to_photo = np.array([[1, 0, -shift[0]], [0, 1, -shift[1]], [0, 0, zoom]]) / zoom
        return replace(traced[0].moved(to_photo), back=doubtful.back)


def _interlocks(piece: Cutout) -> bool:
    """A plain tile cannot be told from a note, a lid or a finished puzzle."""
    hull = cv2.convexHull(piece.outline.astype(np.float32))
    depths = [cv2.pointPolygonTest(hull, point, True) for point in piece.outline[::4].tolist()]
    return max(depths) > LEAST_NECK * piece.side


def _cutout(photo: Pixels, piece: Traced) -> Cutout:
    return Cutout(photo, piece.outline, piece.corners, piece.back > 0.5)
