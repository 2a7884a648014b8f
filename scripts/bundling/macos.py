"""The download for macOS: an app, in a disk image."""

import shutil
from pathlib import Path
from string import Template

from bundling.contents import fill
from bundling.recipe import MACOS, PACKAGING, VERSION
from bundling.tools import Tools, run

PROGRAMS = ("codesign", "hdiutil")


def assemble(work: Path, tools: Tools) -> Path:
    app = work / "image/Jigsight.app"
    contents = app / "Contents"
    fill(contents / "Resources", MACOS, tools)
    tools.draw_icon(contents / "Resources/icon.icns", 1024)
    about = Template((PACKAGING / "macos/Info.plist").read_text(encoding="utf-8"))
    (contents / "Info.plist").write_text(about.substitute(version=VERSION), encoding="utf-8")
    (contents / "MacOS").mkdir()
    shutil.copy(PACKAGING / "macos/jigsight-window", contents / "MacOS")
    shutil.copy(PACKAGING / "macos/jigsight", contents / "Resources")
    # macOS takes a process for this app only if it was started from this folder.
    (contents / "MacOS/python").symlink_to("../Resources/python/bin/python")
    (app.parent / "Applications").symlink_to("/Applications")
    return app


def pack(app: Path, file: Path) -> None:
    run("codesign", "--force", "--sign", "-", app)  # by nobody; with no seal at all, macOS calls an app damaged
    run("hdiutil", "create", "-ov", "-volname", "Jigsight", "-format", "ULMO", "-srcfolder", app.parent, file)
