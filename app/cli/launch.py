"""`jigsight` with no command: the window, where there can be one."""

import itertools
from argparse import Namespace
from pathlib import Path

from app import lazy
from app.cli import FAILED
from app.cli.arguments import parse
from app.cli.inputs import photos_and_picture
from app.cli.streams import complain, say
from app.system import has_screen, install_advice, load_torch_before_qt, missing_packages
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
    load_torch_before_qt()
    if projects:
        return lazy.run_window([], None, projects[0], False, options.device)
    if options.sample:
        return lazy.run_window([], None, None, True, options.device)
    return lazy.run_window(files, picture, None, False, options.device)


def _solve_sample() -> int:
    names = (f"sample-solved{f'-{number}' if number > 1 else ''}.png" for number in itertools.count(1))
    image = next(name for name in names if not Path(name).exists())
    say(f"There is no screen, so the solved sample goes to {image}.")
    return lazy.COMMANDS["solve"](parse(["solve", "--sample", "--image", image])[1])
