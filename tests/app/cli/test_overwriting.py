"""An output replaces only Jigsight's own earlier output, unless --force says otherwise."""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from assets import SAMPLE_PHOTO
from pipeline import edits
from pipeline.edits.built import mark_cell
from pipeline.project import open_project, save_project
from tests.half_built import half_built, updated

PROJECT = Path("a.jigsight")
RELEASED = Path(__file__).parents[2] / "pipeline" / "project"
NOBODY = 65534


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def precious(jigsight, true_puzzle):
    shutil.copy(SAMPLE_PHOTO, "a.jpg")
    shutil.copy(SAMPLE_PHOTO, "b.jpg")
    for name in ("a.png", "scan.pdf", "sheet.tif"):
        Image.new("RGB", (96, 96), "tan").save(name)
    Path("case.json").write_text('{"photos": ["a.jpg"], "pieces": []}')
    Path("out").mkdir()
    shutil.copy("a.png", "out/sheet.png")
    save_project(true_puzzle, PROJECT)
    return files()


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("detect --json a.jpg b.jpg", "a.jpg"),
        ("detect --image a.jpg b.jpg", "a.jpg"),
        ("solve --image a.png b.jpg", "a.png"),
        ("solve --guide scan.pdf b.jpg", "scan.pdf"),
        ("solve --project a.jpg b.jpg", "a.jpg"),
        ("solve b.jpg --json a.jigsight", "a.jigsight"),
        ("solve b.jpg --json case.json", "case.json"),
        ("export a.jigsight --replacements scan.pdf", "scan.pdf"),
        ("update a.jigsight --json a.jpg b.jpg", "a.jpg"),
        ("find a.jigsight --image a.jpg b.jpg", "a.jpg"),
        ("tiles sheet.tif --tile 48 --out out", "sheet.png"),
    ],
)
def test_another_file_is_refused_before_the_work(jigsight, solver, precious, line, victim):
    run = jigsight(line)
    assert (run.status, solver.calls, files()) == (2, [], precious)
    assert victim in run.err and "--force" in run.err


def test_force_replaces_it_but_never_an_input(jigsight, solver, precious):
    assert jigsight("solve b.jpg --json a.jpg --project a.png --force").status == 0
    assert len(json.loads(Path("a.jpg").read_text())["pieces"]) == len(open_project(Path("a.png")).pieces) == 12
    assert "is also an input" in jigsight("solve b.jpg --image b.jpg --force").err


@pytest.mark.parametrize(
    "line",
    [
        "solve b.jpg --json o.json --image o.png --guide o.pdf --project o.jigsight --quiet",
        "detect b.jpg --json o.json --image o.jpg --quiet",
        "export holed.jigsight --replacements o.pdf",
    ],
)
def test_its_own_output_and_an_empty_file_are_replaced_in_silence(jigsight, solver, line):
    save_project(half_built(missing=[(1, 1)]), Path("holed.jigsight"))
    outputs = [Path(word) for word in line.split() if word.startswith("o.")]
    for path in outputs:
        path.touch()
    for _ in range(3):
        run = jigsight(line)
        assert (run.status, run.err) == (0, "")
    assert all(path.stat().st_size for path in outputs)


def test_a_result_file_of_the_first_release_is_its_own(jigsight, solver):
    shutil.copy(RELEASED / "format-1-solved.json", "o.json")
    assert jigsight("solve b.jpg --json o.json").status == 0


WORK = {
    "pin": lambda puzzle: replace(puzzle, board=edits.toggle_pins(puzzle.board, [1])),
    "tick": lambda puzzle: replace(puzzle, board=edits.toggle_laid(puzzle.board, [1])),
    "ban": lambda puzzle: replace(puzzle, board=edits.ban(puzzle.board, [1])),
    "mark": lambda puzzle: mark_cell(puzzle, (0, 0), filled=True),
    "update": lambda puzzle: updated(puzzle, unseen=[1]),
    "first release": lambda _: open_project(RELEASED / "format-1-solved.jigsight"),
}


@pytest.mark.parametrize("work", WORK)
def test_solving_again_does_not_wipe_a_persons_work(jigsight, solver, true_puzzle, work):
    save_project(worked := WORK[work](true_puzzle), PROJECT)
    before = files()
    run = jigsight("solve b.jpg --project a.jigsight")
    assert (run.status, solver.calls, files()) == (2, [], before)
    assert "jigsight update a.jigsight" in run.err and "--force" in run.err

    assert jigsight("solve b.jpg --project a.jigsight --force").status == 0
    assert open_project(PROJECT).board == true_puzzle.board
    assert jigsight("undo a.jigsight").status == 0
    assert open_project(PROJECT).board == worked.board


def test_solving_again_with_another_picture_can_be_undone(jigsight, solver, true_puzzle):
    save_project(replace(true_puzzle, picture=None, corners=None), PROJECT)
    assert jigsight("solve b.jpg --project a.jigsight").status == 0
    assert jigsight("undo a.jigsight").status == 0
    assert open_project(PROJECT).picture is None


@pytest.fixture
def as_a_user(monkeypatch, jigsight):
    """In a folder that anyone can reach. Root may write anywhere, so it gives up its rights for each command."""

    def run(line):
        if os.getuid():
            return jigsight(line)
        os.setresuid(NOBODY, NOBODY, 0)
        try:
            return jigsight(line)
        finally:
            os.setresuid(0, 0, 0)

    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        yield run


@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="needs the modes and users of Linux")
@pytest.mark.parametrize(
    ("folder_mode", "cause"), [(0o555, "the folder {} is read-only"), (0o777, "a.jigsight is read-only")]
)
def test_a_read_only_folder_is_told_from_a_read_only_file(jigsight, as_a_user, true_puzzle, folder_mode, cause):
    save_project(true_puzzle, PROJECT)
    jigsight("update a.jigsight absent.jpg")  # loads the modules, which the other user may not be able to read
    PROJECT.chmod(0o444)
    Path().chmod(folder_mode)
    run = as_a_user("update a.jigsight b.jpg")
    assert run.status == 2 and cause.format(Path.cwd()) in run.err
