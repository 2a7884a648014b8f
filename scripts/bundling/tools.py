"""The programs that a download is built with, in an environment of their own."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bundling.recipe import PYTHON, ROOT

LOCK = ROOT / "requirements.lock"
MICROMAMBA_CREATE = ("micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge")


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, cwd=ROOT, env=os.environ | (env or {}), check=True)


@dataclass(frozen=True)
class Tools:
    folder: Path

    def install(self) -> None:
        """Its Python is the download's version, so that it can compile the download's modules."""
        run(*MICROMAMBA_CREATE, "--prefix", self.folder, f"python={PYTHON}", "uv>=0.10", "resvg")
        self.pip_install("--constraint", LOCK, "huggingface-hub", "pillow")

    def python(self, *arguments: str | Path) -> None:
        run(self.folder / "bin/python", "-B", *arguments)

    def pip_install(self, *arguments: str | Path, env: dict[str, str] | None = None) -> None:
        python = self.folder / "bin/python"
        run(self.folder / "bin/uv", "pip", "install", "--quiet", "--python", python, *arguments, env=env)

    def draw_icon(self, path: Path, pixels: int) -> None:
        """In the format that the suffix of `path` names."""
        drawn = self.folder / "icon.png"
        run(self.folder / "bin/resvg", f"--width={pixels}", ROOT / "assets/icon.svg", drawn)
        self.python("-c", "import sys, PIL.Image; PIL.Image.open(sys.argv[1]).save(sys.argv[2])", drawn, path)
