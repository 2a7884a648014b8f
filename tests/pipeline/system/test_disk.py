import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.errors import InputError, SaveError
from pipeline.system import disk
from pipeline.system.disk import check_outputs, replacing
from tests.racing import race

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes or limits of POSIX")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "work.jigsight"
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(errno.ENOSPC, "No space left on device"), SaveError), (KeyboardInterrupt(), None)]
)
def test_a_full_disk_or_ctrl_c_keeps_the_old_file(old, fault, raised):
    with pytest.raises(raised or type(fault)) as caught, replacing(old) as file:
        file.write(b"half")
        raise fault
    assert not raised or "work.jigsight could not be written (no space left on device). Free" in str(caught.value)
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


def test_a_killed_save_keeps_the_old_file_and_the_next_clears_up(old):
    script = """
import pathlib, sys
from pipeline.system.disk import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    print(flush=True)
    input()
"""
    with subprocess.Popen([sys.executable, "-c", script, old], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline()
        saver.kill()
    assert old.read_bytes() == b"old"
    with replacing(old) as file:
        file.write(b"new")
    assert old.read_bytes() == b"new"
    assert list(old.parent.iterdir()) == [old]


@posix
def test_saving_follows_a_link_and_keeps_the_mode(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o600)


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    check_outputs([pipe])
    with replacing(pipe) as file:
        file.write(b"result")
    assert os.read(reader, 99) == b"result"
    os.close(reader)


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_known_under_another_name(old, link):
    link(old, old.with_name("other.png"))
    with pytest.raises(InputError, match="is also an input"):
        check_outputs([old.with_name("other.png")], [old])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["absent/a.png"], "folder does not exist"),
        (["."], "is a folder"),
        (["a.png", "./a.png"], "written twice"),
        (["a" * 300], "cannot be written"),
        pytest.param(
            ["what?.png"], "cannot be written", marks=pytest.mark.skipif(os.name != "nt", reason="Windows' rule")
        ),
    ],
)
def test_impossible_outputs_are_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        check_outputs([tmp_path / name for name in names])


def test_checking_leaves_no_trace(old):
    check_outputs([old, old.with_name("new.png")])
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]


def test_two_processes_saving_one_file_each_land_whole(old):
    script = """
import pathlib, sys
from pipeline.system.disk import replacing
path = pathlib.Path(sys.argv[1])
print(flush=True)
input()
for _ in range(30):
    with replacing(path) as file:
        file.write(sys.argv[2].encode() * 100_000)
    assert path.read_bytes() in (b"a" * 100_000, b"b" * 100_000)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    savers = [subprocess.Popen([sys.executable, "-c", script, old, letter], **pipes) for letter in "ab"]
    race(savers)
    assert [saver.returncode for saver in savers] == [0, 0]
    assert list(old.parent.iterdir()) == [old]


def test_a_save_that_is_overtaken_still_lands(old):
    with replacing(old) as slow:
        slow.write(b"slow")
        with replacing(old) as quick:
            quick.write(b"quick")
    assert old.read_bytes() == b"slow"


def test_another_computers_partial_file_is_left_for_a_day(old, monkeypatch):
    with monkeypatch.context() as there:
        there.setattr("platform.node", lambda: "another computer")
        there.setattr("os.getpid", lambda: 2**22 + 1)
        (theirs := disk._partial(old)).touch()
    for is_kept in (True, False):
        with replacing(old):
            assert theirs.exists() == is_kept
        if is_kept:
            os.utime(theirs, (0, 0))


def test_files_are_told_apart_on_a_drive_that_numbers_them_all_0(old, monkeypatch):
    (other := old.with_name("other.png")).touch()
    real = Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **how: os.stat_result((real(path, **how)[0], 0, *real(path)[2:])))
    check_outputs([other], [old])
    with pytest.raises(InputError, match="is also an input"):
        check_outputs([old], [old])


def refusing(monkeypatch, holder, name, times):
    """Stands in for Windows, which refuses the first calls. Returns the list of calls."""
    calls, real = [], getattr(holder, name)

    def call(*given, **named):
        calls.append(given)
        if len(calls) <= times:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*given, **named)

    monkeypatch.setattr(disk, "WINDOWS", True)
    monkeypatch.setattr(disk, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setattr(holder, name, call)
    return calls


def test_a_folder_that_windows_refuses_is_tried_once(tmp_path, monkeypatch):
    calls = refusing(monkeypatch, Path, "open", times=99)
    with pytest.raises(InputError, match=r"cannot be written \(access is denied"):
        check_outputs([tmp_path / "new.png"])
    assert len(calls) == 1


def test_a_file_in_a_viewer_is_named_before_the_work(old, monkeypatch):
    refusing(monkeypatch, Path, "open", times=1)
    with pytest.raises(InputError, match=r"work\.jigsight is open in another program"):
        check_outputs([old])


def test_a_file_in_use_is_waited_for_and_then_named(old, monkeypatch):
    refusing(monkeypatch, Path, "replace", times=6)
    with pytest.raises(SaveError, match="is open in another program"), replacing(old) as file:
        file.write(b"lost")
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]
    with replacing(old) as file:
        file.write(b"new")
    assert old.read_bytes() == b"new"
