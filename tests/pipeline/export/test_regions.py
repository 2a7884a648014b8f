import json
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import export
from pipeline.core.table import UnreadCard
from pipeline.export.marks import JOINED, UNREAD
from pipeline.export.regions import Rect, Region, place_labels, regions_in
from pipeline.images import load_pixels
from tests.made_up import group_of

ROOM, HEIGHT = Rect(0, 0, 900, 600), 16


def width_of(text):
    return 8 * len(text)


def square(x, y, side):
    return (np.float32([(x, y), (x + side, y), (x + side, y + side), (x, y + side)]),)


def test_a_frame_is_labelled_on_its_card_and_not_in_its_hole(no_loose_pieces):
    labels = place_labels(regions_in(no_loose_pieces, 0), 1, ROOM, HEIGHT, width_of)
    assert [label.text for label in labels] == ["Joined, about 40 pieces", "Not read as pieces"]
    sides = [cv2.pointPolygonTest(ring, labels[0].center, False) for ring in no_loose_pieces.groups[0].outlines]
    assert sides == [1, -1]


def test_a_small_group_gets_a_brief_label_that_does_not_hide_it(no_loose_pieces):
    pair = group_of(2, no_loose_pieces.photos[0].id, square(480, 540, 30), (495, 555), number=2)
    puzzle = replace(no_loose_pieces, groups=(pair, *no_loose_pieces.groups))
    label = place_labels(regions_in(puzzle, 0), 1, ROOM, HEIGHT, width_of)[-1]
    assert label.text == "Joined"
    assert label.center[1] + HEIGHT / 2 <= 540


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 800), st.integers(0, 500), st.integers(0, 99), st.booleans()), min_size=1))
def test_labels_stay_in_the_photo_and_off_each_other(squares):
    regions = [Region(square(x + 1, y + 1, side), joined, "A long label", "Brief") for x, y, side, joined in squares]
    labels = place_labels(regions, 1, ROOM, HEIGHT, width_of)
    assert labels[0].text == "A long label"
    halves = [np.array([width_of(label.text), HEIGHT]) / 2 - 1e-3 for label in labels]
    rects = [Rect(*(label.center - half), *(label.center + half)) for label, half in zip(labels, halves, strict=True)]
    assert all(min(rect) >= 0 and rect.right <= 900 and rect.bottom <= 600 for rect in rects)
    assert not any(one.overlaps(other) for one, other in combinations(rects, 2))


def test_the_image_tells_joined_from_unread_even_in_grey(no_loose_pieces, tmp_path):
    export.export_boxes(no_loose_pieces, tmp_path / "a.png")
    pixels = load_pixels(tmp_path / "a.png")
    assert (tuple(pixels[300, 50]), tuple(pixels[300, 130])) == (JOINED, JOINED)
    assert (pixels[160:250, 600:800] == UNREAD).all(axis=2).any()
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    card, heap, hole = grey[250:350, 60:120], grey[160:250, 600:800], grey[250:350, 200:300]
    assert card.std() < 1 and heap.std() > 20
    assert (hole == 128).all() and (card != 128).all()


def test_card_outside_its_photo_draws_nothing(no_loose_pieces, tmp_path):
    photo_id = no_loose_pieces.photos[0].id
    outside = replace(no_loose_pieces.groups[0], outlines=square(950, 50, 40))
    puzzle = replace(no_loose_pieces, groups=(outside,), unread=(UnreadCard(photo_id, square(50, 650, 40)),))
    export.export_boxes(puzzle, tmp_path / "a.png")
    assert (load_pixels(tmp_path / "a.png") == 128).all()


def test_both_result_files_name_each_region_by_its_photos_index(no_loose_pieces, true_puzzle, tmp_path):
    photos = (*true_puzzle.photos, *no_loose_pieces.photos)
    puzzle = replace(true_puzzle, photos=photos, groups=no_loose_pieces.groups, unread=no_loose_pieces.unread)
    assert regions_in(puzzle, 0) == []
    for write in (export.export_json, export.export_detections):
        write(puzzle, tmp_path / "a.json")
        result = json.loads((tmp_path / "a.json").read_text())
        (group,) = result["groups"]
        assert group.items() >= {"id": 1, "photo": 1, "center": [250, 300], "count": 40}.items()
        assert result["unread"] == [{"photo": 1, "box": [550, 150, 900, 450]}]
