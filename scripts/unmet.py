"""Print what pip must still install into this Python, one argument to a line. The arguments name extras."""

import sys
import tomllib
from importlib import metadata
from pathlib import Path


def is_met(text: str) -> bool:
    try:
        from packaging.requirements import Requirement  # absent until the first install

        wanted = Requirement(text)
        if wanted.marker and not wanted.marker.evaluate():
            return True
        return wanted.specifier.contains(metadata.version(wanted.name), prereleases=True)
    except ImportError:  # which PackageNotFoundError is too
        return False


def unmet(project: dict, extras: list[str]) -> list[str]:
    wanted = project["dependencies"] + [text for extra in extras for text in project["optional-dependencies"][extra]]
    # pip installs the project last, so its absence also shows an install that was cut short.
    itself = [] if is_met(project["name"]) else ["--editable=."]
    return itself + [text for text in wanted if not is_met(text)]


if __name__ == "__main__":
    settings = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))
    for argument in unmet(settings["project"], sys.argv[1:]):
        print(argument)
