import errno
import gc

import numpy as np
import psutil
import pytest

import pipeline
from assets import SAMPLE_PHOTO
from pipeline.errors import SaveError
from pipeline.export import export_image
from pipeline.project import open_project, save_project
from pipeline.system import spill
from pipeline.system.spill import Spill


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr(spill, "IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(spill, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def test_arrays_past_the_budget_are_read_back_from_the_disk(monkeypatch):
    monkeypatch.setattr(spill, "FILE_BYTES", 5000)
    random = np.random.default_rng(0)
    arrays = [random.integers(256, size=(side, 10, 4), dtype=np.uint8)[:, ::-1] for side in (20, 70, 50, 30, 200, 1)]
    with Spill() as store:
        kept = [store.kept(array) for array in arrays]
    assert [new is old for new, old in zip(kept, arrays, strict=True)] == [True] + 5 * [False]
    assert all(map(np.array_equal, kept, arrays))


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux lists a file that has no name")
def test_the_disk_is_given_back_with_the_last_array(folder):
    def files():
        return [each.path for each in psutil.Process().memory_maps() if each.path.startswith(str(folder))]

    with Spill(held=1000) as store:
        array = store.kept(np.ones(10, np.uint8))
    assert files() and not list(folder.iterdir())
    del array
    gc.collect()
    assert not files()


def test_a_full_disk_is_named(monkeypatch, folder):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(SaveError, match=r"No space left.*Free some space") as caught:
        pipeline.detect([SAMPLE_PHOTO])
    assert str(folder) in str(caught.value)


def test_pieces_on_the_disk_are_solved_saved_opened_and_drawn(tmp_path):
    solved = pipeline.solve([SAMPLE_PHOTO])
    save_project(solved, tmp_path / "a.jigsight")
    opened = open_project(tmp_path / "a.jigsight")
    assert solved.board.grid == (5, 5) and len(solved.board.spots) == 25
    for before, after in zip(solved.pieces, opened.pieces, strict=True):
        assert not before.crop.flags.owndata and not after.crop.flags.owndata
        assert np.array_equal(before.crop, after.crop)
    export_image(opened, tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size
