"""Gather the licence of every package in a download, and refuse one that is not known to go with the AGPL."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from bundling.recipe import PACKAGING

NOTICE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# As packages spell them. packaging/licences/README.txt explains those that need it.
ACCEPTED = {
    *("AGPL-3.0-only", "GNU Affero General Public License v3 or later (AGPLv3+)"),
    *("GPL-3.0-only", "GPL-3.0-only WITH GCC-exception-3.1", "LGPL-2.1-only", "LGPL-2.1-or-later", "LGPL-3.0-only"),
    *("MPL-2.0", "Mozilla Public License 2.0 (MPL 2.0)"),
    *("Apache-2.0", "Apache-2.0 WITH LLVM-exception", "Apache 2.0 License", "Apache License 2.0"),
    *("Apache Software License", "BSD-3-Clause, Apache-2.0, dependency licenses"),
    *("0BSD", "BSD", "BSD License", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "ISC", "ISC License (ISCL)"),
    *("MIT", "MIT License", "MIT-CMU", "MIT-open-group", "HPND", "HPND-sell-variant", "X11", "TCL"),
    *("PSF-2.0", "Python-2.0", "Python Software Foundation License", "CNRI-Python"),
    *("CC0-1.0", "LicenseRef-Public-Domain", "blessing", "bzip2-1.0.6", "IJG", "Zlib", "zlib-acknowledgement"),
    *("LicenseRef-MicrosoftVisualCpp2015-2022Runtime", "LicenseRef-MicrosoftWindowsSDK10"),
}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    notices: list[Path]


def write_licences(folder: Path, python: Path, libraries: Path) -> None:
    packages = {each.name.lower(): each for each in (*_wheels(libraries), *_conda_packages(python))}
    if unknown := [f"{each.name} ({each.licence})" for each in packages.values() if not is_accepted(each.licence)]:
        sys.exit(
            f"These licences are not known to go with the AGPL: {', '.join(unknown)}. "
            f"Read each, and add it to ACCEPTED in {__file__}, or leave the package out."
        )
    shutil.copytree(PACKAGING / "licences", folder)
    (folder / "packages").mkdir()
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        for name, package in sorted(packages.items()):
            print(f"{package.name} {package.version}: {package.licence}", file=index)
            if texts := [f"----- {path.name}\n".encode() + path.read_bytes() for path in package.notices]:
                (folder / "packages" / f"{name}.txt").write_bytes(b"\n".join(texts))


def is_accepted(licence: str) -> bool:
    """Every term, or else one whole choice. An expression with brackets is not understood, and so is refused."""
    return any(ACCEPTED.issuperset(choice.split(" AND ")) for choice in licence.split(" OR "))


def _wheels(libraries: Path) -> Iterator[Package]:
    for wheel in metadata.distributions(path=[str(libraries)]):
        if (wheel.read_text("INSTALLER") or "").strip() == "conda":  # whose own record says more
            continue
        about = wheel.metadata
        classes = [line.split(" :: ")[-1] for line in about.get_all("Classifier", []) if line.startswith("License")]
        licence = about.get("License-Expression") or " AND ".join(classes) or about.get("License", "none stated")
        named = [libraries / file for file in wheel.files or () if NOTICE.search(str(file))]
        notices = [path for path in named if path.is_file() and path.suffix not in (".py", ".pyc")]
        yield Package(wheel.name, wheel.version, licence, notices)


def _conda_packages(python: Path) -> Iterator[Package]:
    for path in python.glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        found = Path(record["extracted_package_dir"], "info/licenses").rglob("*")
        yield Package(record["name"], record["version"], record["license"], sorted(filter(Path.is_file, found)))
