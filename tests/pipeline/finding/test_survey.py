import cv2
import numpy as np
import pytest

from models.card import Card
from models.detector.boxes import Boxes
from models.detector.network import MAP_STRIDE, PIECE_PX, Detection
from pipeline.finding.survey import Surveyor


def white_squares(image):
    """An exact detector for photos whose pieces are white squares."""
    stats = cv2.connectedComponentsWithStats((image[..., 0] > 127).astype(np.uint8))[2][1:, :4].astype(float)
    on_card = image[::MAP_STRIDE, ::MAP_STRIDE, 0] > 127
    side = np.median(stats[:, 2:].max(axis=1)) if len(stats) else PIECE_PX
    boxes = Boxes(np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:]]), stats[:, 2:].min(axis=1) / (2 * side))
    card = np.eye(len(Card), dtype=np.float32)[np.where(on_card, Card.LOOSE, Card.NONE)]
    nothing = np.zeros(on_card.shape)
    return Detection(boxes, card, nothing + np.log2(side / PIECE_PX), nothing, nothing + 0j)


@pytest.mark.parametrize(
    ("side", "shape"), [(20, (900, 1500)), (45, (2600, 1700)), (130, (1000, 900)), (700, (1500, 1450))]
)
def test_every_piece_gets_one_box_in_the_photos_own_pixels_across_windows(side, shape):
    photo = np.zeros((*shape, 3), np.uint8)
    pitch = int(2.3 * side)
    corners = [(x, y) for y in range(9, shape[0] - side, pitch) for x in range(9, shape[1] - side, pitch)]
    for x, y in corners:
        photo[y : y + side, x : x + side] = 255
    seen = Surveyor(photo, white_squares).starting_at(640)
    assert seen.piece_px == pytest.approx(side, rel=0.08)
    assert len(seen.boxes) == len(corners)
    distances = np.linalg.norm(np.add(corners, side / 2)[:, None] - seen.boxes.centres, axis=2)
    assert distances.min(axis=1).max() < 0.1 * side
    x, y = corners[-1]
    outline = np.repeat([(x, y), (x + side, y), (x + side, y + side), (x, y + side)], 8, axis=0)
    assert seen.card_within(outline)[Card.LOOSE] == 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (500, 700)])
def test_a_photo_with_no_card_has_no_survey(shape):
    assert Surveyor(np.zeros((*shape, 3), np.uint8), white_squares).starting_at(640) is None
