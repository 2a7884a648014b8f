"""pyproject.toml declares every package that is imported, and none that is not."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def deptry(folder):
    command = [sys.executable, "-m", "deptry", ".", "--no-ansi"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_imports_and_declared_packages_agree():
    run = deptry(ROOT)
    assert run.returncode == 0, run.stderr


def test_a_package_that_only_another_one_brings_is_noticed(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "main.py").write_text("def later():\n    import sympy\n")
    assert "'sympy' imported but" in deptry(tmp_path).stderr
