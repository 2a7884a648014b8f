"""The computer, not the input, is at fault."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pipeline
from models.device_choice import chosen_device
from pipeline.project import save_project

MAIN = [sys.executable, Path(__file__).parents[3] / "main.py"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (ImportError("libtorch_cuda.so: failed to map segment from shared object"), "Jigsight ran out of memory"),
        (OSError("[WinError 1455] The paging file is too small for this operation"), "Jigsight ran out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "Jigsight ran out of memory"),
        (RuntimeError("can't start new thread"), "Jigsight ran out of memory"),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), "a smaller --batch"),
    ],
)
def test_each_librarys_lack_of_memory_gets_a_remedy(jigsight, solver, fault, said):
    solver.fault = fault
    run = jigsight("solve --sample --quiet")
    assert run.status == 1 and said in run.err and run.err.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize("kilobytes", [300_000, 900_000])
def test_a_low_memory_limit_is_named(kilobytes):
    limited = ["sh", "-c", f'ulimit -v {kilobytes}; exec "$@"', "sh", *MAIN, "solve", "--sample", "--quiet"]
    run = subprocess.run(limited, capture_output=True, text=True, check=False, timeout=120)
    assert run.returncode
    assert "ulimit -v unlimited" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.parametrize(("limit", "is_low"), [("1000000000\n", True), ("max\n", False)])
def test_a_small_container_is_warned_of(jigsight, solver, monkeypatch, tmp_path, limit, is_low):
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr("app.memory.CONTAINER_LIMIT", tmp_path / "memory.max")
    run = jigsight("solve --sample --quiet")
    assert run.status == 0 and ("container has 1.0 GB" in run.err) == is_low


@pytest.mark.parametrize(
    ("line", "closed", "status"),
    [
        ("--help", "stdout", 0),
        ("export a.jigsight --json a.json", "stdout", 1),
        ("export absent.jigsight", "stderr", 2),
        ("tiles a.jigsight --tile 8 --out .", "stderr", 2),
    ],
)
def test_a_closed_pipe_is_met_in_silence(tmp_path, true_puzzle, line, closed, status):
    save_project(true_puzzle, tmp_path / "a.jigsight")
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    run = subprocess.run([*MAIN, *line.split()], cwd=tmp_path, env=buffered, check=False, **streams)
    os.close(writer)
    assert (run.returncode, run.stdout or run.stderr or b"") == (status, b"")
    assert (tmp_path / "a.json").exists() == ("--json" in line)


def test_the_device_is_chosen_and_its_failure_is_told(jigsight, monkeypatch, true_puzzle):
    def solve(*_):
        logging.getLogger("jigsight").warning("Gave up %s.", chosen_device())
        return true_puzzle

    monkeypatch.setattr(pipeline, "solve", solve)
    run = jigsight("solve --sample --quiet --device CUDA")
    assert (run.status, run.err) == (0, "jigsight: Gave up cuda.\n")


def test_a_device_that_is_not_there_gets_a_remedy(jigsight, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    run = jigsight("solve --sample --quiet --device cuda")
    assert run.status == 2 and "Choose the device auto or cpu" in run.err
