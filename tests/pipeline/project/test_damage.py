"""A project may be damaged or hostile. It then opens soundly or is refused with a sentence, and nothing else."""

import copy
import faulthandler
import io
import json
import os
import random
import sys
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

from pipeline import reassemble
from pipeline.errors import InputError
from pipeline.export import export_json, summary
from pipeline.project import open_project, save_project
from pipeline.rendering import render_board

HANG_SECONDS = 300
ODD_VALUES = [None, True, -1, 0, 1, 7, 10**6, 10**30, 0.5, 1e308, "", "../../x", "sides.npy", "|O", [], [0], [9, 9], {}]


both_formats = pytest.mark.parametrize("path", [1, 2], indirect=True)


@pytest.fixture
def path(request, full_puzzle, tmp_path):
    path = tmp_path / "a.jigsight"
    if (version := getattr(request, "param", 2)) != 2:
        path.write_bytes(Path(__file__).with_name(f"format-{version}.jigsight").read_bytes())
    else:
        save_project(full_puzzle, path)
    return path


@pytest.fixture
def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def manifest(members):
    return json.loads(members["project.json"])


def rewrite(path, members, manifest, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in (members | {"project.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def opens(path):
    try:
        puzzle = open_project(path)
    except InputError as error:
        assert path.name in str(error)
        return False
    assert summary(puzzle)
    assert render_board(puzzle, 4).ndim == 3
    return True


def places(value):
    """Every container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@both_formats
def test_fuzzed_bytes(path):
    rng, whole, results = random.Random(0), path.read_bytes(), []
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):  # mostly in the zip's own tables, at either end
            data[rng.choice([rng.randrange(-1000, 60), rng.randrange(len(data))])] = rng.randrange(256)
        path.write_bytes(data[: rng.randrange(1, len(data))] if rng.random() < 0.1 else data)
        results.append(opens(path))
    assert set(results) == {True, False}
    assert list(path.parent.iterdir()) == [path]


@both_formats
def test_fuzzed_manifest(path, members, manifest):
    rng, results = random.Random(0), []
    for holder, key in list(places(manifest)):
        before, holder[key] = holder[key], rng.choice(ODD_VALUES)
        rewrite(path, members, manifest)
        results.append(opens(path))
        holder[key] = before
    assert set(results) == {True, False}


@pytest.mark.parametrize(
    ("member", "value"),
    [
        ("sides", 0),
        ("sides", 1e30),
        ("sides", np.nan),
        ("groups/2/1", np.nan),
        ("unread/0/0", np.inf),
        ("evidence/flat", np.nan),
        ("evidence/placement/odds", np.nan),
        ("evidence/placement/odds", 1e38),
        ("evidence/seams/columns", 999),
        ("evidence/seams/starts", 1),
    ],
)
def test_numbers_that_no_solve_gives(path, members, manifest, member, value):
    spoilt = np.full_like(np.load(io.BytesIO(members[f"{member}.npy"])), value)
    rewrite(path, members | {f"{member}.npy": npy(spoilt)}, manifest)
    assert not opens(path)


@pytest.mark.filterwarnings("ignore")
def test_a_fuzzed_array_header(path, members, manifest):
    rng, results = random.Random(0), []
    for _ in range(100):
        data = bytearray(members["sides.npy"])
        data[rng.randrange(128)] = rng.choice(b" (){}[]',:-9L\\\n\0\xff")
        rewrite(path, members | {"sides.npy": bytes(data)}, manifest)
        results.append(opens(path))
    assert set(results) == {True, False}


def test_a_newer_project_is_named_as_such_and_left_alone(path, members):
    rewrite(path, members, {"format": 5, "everything": "else"})
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer Jigsight"):
        open_project(path)
    assert path.read_bytes() == before


def test_another_kind_of_file(path, members):
    path.write_bytes(members["picture.png"])
    with pytest.raises(InputError, match=r"a\.jigsight is not a Jigsight project"):
        open_project(path)


def test_a_pickle_is_never_run(path, members, manifest):
    class Trap:
        def __reduce__(self):
            return path.with_name("sprung").touch, ()

    for stated in ("<f4", "|O"):
        manifest["kinds"]["dtype"] = stated
        rewrite(path, members | {"kinds.npy": npy(np.full((6, 4, 3), Trap()))}, manifest)
        assert not opens(path)
    assert list(path.parent.iterdir()) == [path]


def test_a_member_cannot_leave_the_project(path, members, manifest, monkeypatch):
    (inner := path.with_name("inner")).mkdir()
    monkeypatch.chdir(inner)
    manifest["picture"]["member"] = "../escaped.png"
    rewrite(path, members | {"../escaped.png": members["picture.png"]}, manifest)
    assert opens(path)
    assert set(path.parent.rglob("*")) == {path, inner}


@both_formats
def test_a_stated_size_over_the_limit_is_refused(path, members, manifest):
    manifest["evidence"].get("arrays", manifest["evidence"])["tokens"]["shape"][2] = 10**9
    rewrite(path, members, manifest)
    with pytest.raises(InputError, match="8 GB unpacked"):
        open_project(path)


@both_formats
@pytest.mark.parametrize("bomb", ["array", "tail", "manifest"])
def test_a_bomb_is_not_unpacked(path, members, manifest, bomb):
    kinds, zeros = manifest["kinds"]["member"], np.zeros(10_000_000, np.float32)
    if bomb == "array":
        members[kinds] = npy(zeros) if kinds.endswith(".npy") else zlib.compress(zeros, 1)
    elif bomb == "tail":
        members[kinds] = members[kinds][:-100] + zeros.tobytes()
    else:
        manifest["notes"] = [" " * 40_000_000]
    rewrite(path, members, manifest, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    try:
        assert not opens(path)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def spoil_a_value(rng, _members, manifest):
    holder, key = rng.choice(list(places(manifest)))
    other, its_key = rng.choice(list(places(manifest)))
    if isinstance(holder[key], int) and rng.random() < 0.7:  # nearly right, so that it gets past the first checks
        holder[key] += rng.choice([-2, -1, 1, 2, 5])
    elif rng.random() < 0.4:
        del holder[key]
    elif isinstance(holder, list) and rng.random() < 0.5:
        holder.append(copy.deepcopy(holder[key]))
    else:
        holder[key] = copy.deepcopy(rng.choice([other[its_key], rng.choice(ODD_VALUES)]))


def spoil_a_member(rng, members, _manifest):
    name, other = rng.choices([name for name in sorted(members) if name != "project.json"], k=2)
    if rng.random() < 0.2:
        members[name] = members[other]
        return
    is_packed = members[name].startswith(b"x")  # as format 1 keeps its arrays
    data = bytearray(zlib.decompress(members[name]) if is_packed else members[name])
    for _ in range(rng.randint(1, 4) if data else 0):
        data[rng.randrange(min(128, len(data) - 1), len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
    members[name] = zlib.compress(data) if is_packed else bytes(data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", [1, "1-solved", 2], indirect=True)
def test_a_fuzzed_project_that_opens_can_be_worked_on_and_saved(path, members, manifest, monkeypatch):
    """Set JIGSIGHT_FUZZ to a number of rounds for a longer run."""
    monkeypatch.chdir(path.parent)
    opened = 0
    for seed in range(int(os.environ.get("JIGSIGHT_FUZZ", 100))):
        rng, spoilt = random.Random(seed), (dict(members), copy.deepcopy(manifest))
        for _ in range(rng.randint(1, 2)):
            rng.choice([spoil_a_value, spoil_a_member])(rng, *spoilt)
        rewrite(path, *spoilt)
        print("seed", seed)
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
        try:
            if opens(path):
                opened += 1
                puzzle = reassemble(puzzle) if (puzzle := open_project(path)).evidence.ids else puzzle
                export_json(puzzle, Path(os.devnull))
                save_project(puzzle, path)
                assert opens(path)
        finally:
            faulthandler.cancel_dump_traceback_later()
        assert list(path.parent.iterdir()) == [path]
    assert 10 < opened < seed


@pytest.mark.parametrize("path", [1], indirect=True)
def test_the_migration_refuses_odds_that_format_2_would(path, members, manifest):
    stored = manifest["evidence"]["arrays"]["placement"]
    planes = np.full(stored["shape"], 1e30, stored["dtype"]).reshape(-1, 1).view(np.uint8).T
    rewrite(path, members | {stored["member"]: zlib.compress(planes.tobytes())}, manifest)
    assert not opens(path)
