from types import SimpleNamespace

import pytest

import pipeline
from app import log
from app.cli import main


@pytest.fixture
def jigsight(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(log, "log_path", lambda: tmp_path / "logs" / "jigsight.log")

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        assert "Traceback" not in err
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def solver(monkeypatch, true_puzzle):
    """Stands in for the long work: notes its `calls`, and raises its `fault` if it has one."""
    state = SimpleNamespace(calls=[], fault=None)

    def work(*arguments):
        state.calls.append(arguments)
        arguments[-1].report("Finding pieces", 1, 2)
        if state.fault:
            raise state.fault
        return true_puzzle

    monkeypatch.setattr(pipeline, "solve", work)
    monkeypatch.setattr(pipeline, "detect", work)
    return state
