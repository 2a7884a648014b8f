"""The download for Windows: an installer, which NSIS builds on Linux."""

from pathlib import Path

from bundling.contents import fill
from bundling.recipe import PACKAGING, VERSION, WINDOWS
from bundling.tools import Tools, run

PROGRAMS = ("makensis",)


def assemble(work: Path, tools: Tools) -> Path:
    folder = work / "Jigsight"
    fill(folder, WINDOWS, tools)
    tools.draw_icon(work / "icon.ico", 256)
    _compile("launcher.nsi", folder, folder / "Jigsight.exe")
    (folder / "bin").mkdir()
    command = (PACKAGING / "windows/jigsight.cmd").read_text(encoding="ascii")
    (folder / "bin/jigsight.cmd").write_text(command, encoding="ascii", newline="\r\n")
    return folder


def pack(folder: Path, file: Path) -> None:
    _compile("installer.nsi", folder, file)


def _compile(script: str, folder: Path, file: Path) -> None:
    names = {"VERSION": VERSION, "FOLDER": folder, "ICON": folder.parent / "icon.ico", "FILE": file}
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *definitions, PACKAGING / "windows" / script)
