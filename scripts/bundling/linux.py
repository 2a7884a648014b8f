"""The download for Linux: one folder, in a tar archive."""

import shutil
from pathlib import Path

from bundling.contents import fill
from bundling.recipe import LINUX, PACKAGING
from bundling.tools import Tools, run

PROGRAMS = ("tar", "gzip")


def assemble(work: Path, tools: Tools) -> Path:
    folder = work / "Jigsight"
    fill(folder, LINUX, tools)
    for script in ("jigsight", "add-to-menu"):
        shutil.copy(PACKAGING / "linux" / script, folder)
    tools.draw_icon(folder / "icon.png", 256)
    return folder


def pack(folder: Path, file: Path) -> None:
    ownerless = ("--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go-w,a+rX")
    run("tar", "--create", "--gzip", "--sort=name", *ownerless, "--file", file, "-C", folder.parent, folder.name)
