"""Accuracy on a few real photos. They are other people's, so they lie outside the project, in ../shared."""

import importlib
import json
from pathlib import Path

import pytest

from app.cli import main

SHARED = Path(__file__).parent.parent.parent / "shared"

pytestmark = pytest.mark.skipif(not (SHARED / "cases").is_dir(), reason="the real cases are not in ../shared")

# The least percentage of each score. It allows about one piece less than docs/figures.md gives.
CASES = [
    ("boxed", "superman48", {"placed": 97, "sure": 95}),  # plain blue pieces and a colour cast
    ("boxed", "mowgli20", {"placed": 100, "sure": 88}),  # a few pieces, and a real lid on its side
    ("boxed", "picasso12-b", {"placed": 100, "sure": 91}),  # small pieces
    ("boxed", "eeyore54-gingham", {"placed": 98, "sure": 95}),  # a patterned cloth
    ("boxed", "fruit300", {"built": 100, "placed": 100, "sure": 100}),  # all but one piece is built
    ("boxed", "ship20-early", {"built": 100, "counted": 100, "placed": 100}),
    ("boxed", "blue1008", {"placed": 92, "sure": 85}),  # close-ups of a repeating print
    ("boxed", "loader24-low-angle", {"placed": 95}),  # from a chair
    ("boxed", "sawtooth12", {"placed": 100, "sure": 91}),  # no corners to be seen
    ("blind", "round15", {"neighbours": 100}),  # a curved frame
    ("blind", "teal49", {"neighbours": 95, "sure": 95}),  # pale on pale
    ("blind", "jiji49", {"neighbours": 95, "sure": 95}),  # similar shapes, and two strays
    ("blind", "crowded35-g", {"neighbours": 88, "sure": 25}),  # nearly white, all cut alike, in uneven light
    ("blind", "ladybird9", {"neighbours": 100, "sure": 88}),  # photographed tiles
]


@pytest.mark.parametrize(("mode", "name", "least"), CASES, ids=[f"{mode}-{name}" for mode, name, _ in CASES])
def test_a_real_puzzle_is_solved_and_no_wrong_piece_is_sure(mode, name, least, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    runner, folder = importlib.import_module("run_cases"), SHARED / "cases" / name
    case = json.loads((folder / "case.json").read_text())
    assert main([*map(str, runner.arguments_for(mode, folder, case)), "--quiet", "--json", str(tmp_path / "a")]) == 0
    counts = runner.score(case, json.loads((tmp_path / "a").read_text()), any_way_up=mode == "blind")
    scores, least = counts.shares(), least | {"found": 100, "grid": 100, "sure_right": 100}
    assert counts.extra == 0, counts
    assert [score for score in least if (scores[score] or 0) < least[score]] == [], counts


@pytest.mark.parametrize(
    "name",
    [
        "carpet12",
        "wood20-touching",
        "markers24",
        "mixed-tiles28",
        "blocks16",
        "kiss-pair",
        "fruit300",
        "ship20-late",
        "jungle35-closeups",
        "site35-closeups",
        "dino24-black-felt",
        "sawtooth12",
        "loader24-low-angle",
        "loader24-reflected",
    ],
)
def test_the_loose_pieces_on_a_hard_table_are_found_and_nothing_else(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    runner, folder = importlib.import_module("run_cases"), SHARED / "cases" / name
    case = json.loads((folder / "case.json").read_text())
    assert (
        main([*map(str, runner.arguments_for("detect", folder, case)), "--quiet", "--json", str(tmp_path / "a")]) == 0
    )
    counts = runner.score(case, json.loads((tmp_path / "a").read_text()) | {"grid": None}, any_way_up=False)
    assert counts.extra == 0, counts
    assert counts.found == counts.pieces, counts
