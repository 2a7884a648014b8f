"""`jigsight` with no command: the window, where there can be one."""

import itertools
import sys
from argparse import Namespace
from pathlib import Path

from app.cli import FAILED
from app.cli.arguments import parse
from app.cli.commands import solve
from app.cli.console import complain
from app.cli.inputs import photos_and_picture
from app.cli.streams import say
from app.system import has_screen, install_advice, missing_packages
from models.device_choice import use_device
from pipeline.errors import InputError


def open_window(options: Namespace) -> int:
    files, picture = photos_and_picture(options)
    projects = [path for path in files if path.suffix.lower() == ".jigsight"]
    if projects and (len(files) > 1 or picture):
        raise InputError(f"{projects[0]} is a project, with its own photos and picture. Open it by itself.")
    use_device(options.device or "auto")
    if not has_screen():
        if options.sample:
            return _solve_sample()
        complain("There is no screen to open the window on. `jigsight solve PHOTO --image solved.png` needs none.")
        return FAILED
    if packages := missing_packages():
        complain(install_advice(packages))
        return FAILED
    if sys.platform == "win32":
        import torch  # noqa: F401 - its libraries are reported not to load there after Qt's

    from app.window import run

    if projects:
        return run([], None, projects[0], False, options.device)
    if options.sample:
        return run([], None, None, True, options.device)
    return run(files, picture, None, False, options.device)


def _solve_sample() -> int:
    names = (f"sample-solved{f'-{number}' if number > 1 else ''}.png" for number in itertools.count(1))
    image = next(name for name in names if not Path(name).exists())
    say(f"There is no screen, so the solved sample goes to {image}.")
    return solve(parse(["solve", "--sample", "--image", image])[1])
