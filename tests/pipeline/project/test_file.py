import os
from dataclasses import replace

import pytest

from pipeline.project import ProjectFile, open_project, save_project
from pipeline.puzzle import Puzzle
from pipeline.system import disk
from tests.made_up import said


@pytest.fixture
def path(tmp_path):
    save_project(Puzzle(advice=(said("1"),)), path := tmp_path / "a.jigsight")
    return path


def notes_in(folder):
    return {path.name: open_project(path).notes[0] for path in folder.iterdir()}


def test_a_save_of_the_same_size_and_time_is_noticed_and_the_work_goes_on_beside_it(path):
    file, before = ProjectFile(path), path.stat()
    save_project(Puzzle(advice=(said("2"),)), path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for note in "34":
        assert file.save(Puzzle(advice=(said(note),))) == path.with_name("a-2.jigsight")
    assert notes_in(path.parent) == {"a.jigsight": "2", "a-2.jigsight": "4"}


@pytest.mark.parametrize("harmless", [os.utime, os.unlink])
def test_a_file_that_was_only_touched_or_has_gone_is_saved_in_place(path, harmless):
    file = ProjectFile(path)
    puzzle = file.open()
    harmless(path)
    file.save(replace(puzzle, advice=(said("2"),)))
    assert notes_in(path.parent) == {"a.jigsight": "2"}


def test_a_lock_that_another_computer_left_does_not_stop_the_save(path, monkeypatch):
    with disk.locked(path):
        (lock,) = path.parent.glob("*.lock")
    lock.write_text("1\nanother computer\n")
    monkeypatch.setattr(disk, "LOCK_SECONDS", 0.1)
    ProjectFile(path).save(Puzzle(advice=(said("2"),)))
    assert notes_in(path.parent) == {"a.jigsight": "2"}
