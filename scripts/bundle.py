"""Build the download for one system: python3 scripts/bundle.py windows --out dist

docs/internals/downloads.md says what it needs.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from bundling import linux, macos, windows
from bundling.recipe import SYSTEMS, System
from bundling.tools import Tools

PACKERS = {"linux": linux, "windows": windows, "macos": macos}
HOSTS = {"linux": "Linux", "darwin": "a Mac"}


def build(system: System, out: Path) -> None:
    packer = PACKERS[system.name]
    work = out / system.name
    if sys.platform != system.built_on:
        sys.exit(f"The download for {system.name} is built on {HOSTS[system.built_on]}. Run this there.")
    if missing := [program for program in ("git", "micromamba", *packer.PROGRAMS) if not shutil.which(program)]:
        sys.exit(f"This needs {' and '.join(missing)}. docs/internals/downloads.md says how to install each.")
    if work.exists():
        sys.exit(f"{work} is in the way. Delete it, or give another --out.")
    tools = Tools(work / "tools")
    tools.install()
    folder = packer.assemble(work, tools)
    packer.pack(folder, out / system.file)
    _write_checksum(out / system.file)
    installed = sum(path.lstat().st_size for path in folder.rglob("*"))
    print(f"{out / system.file}: {(out / system.file).stat().st_size / 1e6:.0f} MB, {installed / 1e6:.0f} MB installed")


def _write_checksum(path: Path) -> None:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    Path(f"{path}.sha256").write_text(f"{digest}  {path.name}\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the download for one system.")
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="write it here, and work in DIR/SYSTEM")
    options = parser.parse_args()
    try:
        build(SYSTEMS[options.system], options.out.resolve())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed, and says why above. Mend that, and run this again.")
