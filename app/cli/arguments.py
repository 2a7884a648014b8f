"""The options of every command."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

from app import lazy
from models.device_choice import DEVICES
from pipeline.errors import InputError
from pipeline.inputs.parsing import decimal_number, parse_corners, parse_count, parse_grid, whole_number


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. `{self.prog} --help` lists the options.")


class _Version(argparse.Action):
    """Unlike argparse's own, it looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        print(f"jigsight {lazy.version_number()}")
        parser.exit()


def parse(words: Sequence[str]) -> tuple[str | None, argparse.Namespace]:
    """The command, or None for the window, and its options."""
    if not words or words[0] not in PARSERS:
        close = get_close_matches(words[0], PARSERS, 1, 0.75) if words and words[0].isalpha() else []
        if close and not os.path.lexists(words[0]):
            raise InputError(f'There is no file or command "{words[0]}". Did you mean `jigsight {close[0]}`?')
        return None, _window().parse_intermixed_args(_mended(words))
    command = words[0]
    add_options = PARSERS[words[0]]
    parser = _Parser(prog=f"jigsight {command}", description=add_options.__doc__)
    add_options(parser)
    return command, parser.parse_intermixed_args(_mended(words[1:]))


def _window() -> _Parser:
    commands = "\n".join(f"  {name:8}{add_options.__doc__}" for name, add_options in PARSERS.items())
    parser = _Parser(
        prog="jigsight",
        description="Solve a jigsaw puzzle from photos of its scattered pieces. With no command, open the window.",
        epilog=f"commands, which need no screen:\n{commands}\n\n`jigsight COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("photos", nargs="*", type=_path, metavar="FILE", help="photos, a folder of them, or a project")
    _add_picture(parser)
    _add_device(parser)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def _solve(parser: _Parser) -> None:
    """Work out where each piece goes."""
    parser.add_argument("photos", nargs="*", type=_path, metavar="PHOTO", help="photos of the pieces")
    _add_picture(parser)
    corners = "the puzzle's top-left, top-right, bottom-right and bottom-left in the picture"
    parser.add_argument("--corners", type=parse_corners, metavar="X,Y,X,Y,X,Y,X,Y", help=corners)
    parser.add_argument("--grid", type=parse_grid, metavar="ROWSxCOLS", help="such as 6x9")
    parser.add_argument("--pieces", type=parse_count, metavar="N", help="the count printed on the box")
    cut = "grid: in rows and columns; free: any other way (told from the pieces)"
    parser.add_argument("--cut", type=str.lower, choices=("grid", "free"), help=cut)
    _add_exports(parser)
    parser.add_argument("--project", type=_path, metavar="FILE", help="write a project that the window opens")
    _add_job(parser)


def _detect(parser: _Parser) -> None:
    """Find and count the pieces."""
    parser.add_argument("photos", nargs="+", type=_path, metavar="PHOTO", help="photos of the pieces")
    parser.add_argument("--json", type=_path, metavar="FILE", help="write each piece's centre and box")
    parser.add_argument("--image", type=_path, metavar="FILE", help="write the photos with boxes, as PNG or JPEG")
    _add_force(parser)
    _add_job(parser)


def _update(parser: _Parser) -> None:
    """Tell a project that these photos are the table as it is now."""
    parser.add_argument("source", type=_path, metavar="PROJECT", help="a .jigsight file, which is saved in place")
    parser.add_argument("photos", nargs="+", type=_path, metavar="PHOTO", help="photos of the table")
    _add_exports(parser)
    _add_job(parser)


def _undo(parser: _Parser) -> None:
    """Take back a project's last update, or change of picture or grid."""
    parser.add_argument("source", type=_path, metavar="PROJECT", help="a .jigsight file, which is saved in place")


def _redo(parser: _Parser) -> None:
    """Bring back what `undo` took back."""
    parser.add_argument("source", type=_path, metavar="PROJECT", help="a .jigsight file, which is saved in place")


def _find(parser: _Parser) -> None:
    """Say where the pieces in these photos go."""
    parser.add_argument("source", type=_path, metavar="PROJECT", help="a .jigsight file, which is not changed")
    parser.add_argument("photos", nargs="+", type=_path, metavar="PHOTO", help="photos of one piece, or of a few")
    parser.add_argument("--json", type=_path, metavar="FILE", help="write each piece's cell, rotation and confidence")
    parser.add_argument("--image", type=_path, metavar="FILE", help="write the board with their places ringed")
    _add_force(parser)
    _add_job(parser)


def _serve(parser: _Parser) -> None:
    """Use a phone as the camera and the screen, without the window."""
    parser.add_argument("source", nargs="?", type=_path, metavar="PROJECT", help="a .jigsight file, saved in place")
    parser.add_argument("--sample", action="store_true", help="use the bundled sample puzzle")
    parser.add_argument("--project", type=_path, metavar="FILE", help="save a new puzzle here")
    host = "this computer's address on the home network (127.0.0.1, which no phone reaches)"
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help=host)
    parser.add_argument("--port", type=_port, default=0, metavar="N", help="by default 0, which takes a free one")
    _add_device(parser)


def _tiles(parser: _Parser) -> None:
    """Solve digital sheets of shuffled square tiles."""
    parser.add_argument("sheets", nargs="+", type=_path, metavar="SHEET", help="tiles laid edge to edge")
    parser.add_argument("--tile", type=_whole(1), required=True, metavar="PX", help="pixels along a tile")
    parser.add_argument("--gap", type=_whole(0), default=0, metavar="PX", help="pixels lost between neighbours")
    parser.add_argument("--turned", action="store_true", help="tiles may be turned by quarters")
    parser.add_argument("--solver", choices=("best", "puzlm"), default="best", help="puzlm: its tokens alone")
    parser.add_argument("--out", type=_path, required=True, metavar="DIR", help="write NAME.json and NAME.png here")
    _add_force(parser)
    _add_job(parser)


def _export(parser: _Parser) -> None:
    """Write a saved project as an image, a result file or a printable guide."""
    parser.add_argument("source", type=_path, metavar="PROJECT", help="a .jigsight file")
    _add_exports(parser)


def _train(parser: _Parser) -> None:
    """Train one network, for use with --models."""
    parser.add_argument("network", metavar="MODEL", help="detector, outline, classifier, puzlm, edges or upright")
    parser.add_argument("--pictures", type=_path, required=True, metavar="DIR", help="searched with its subfolders")
    parser.add_argument("--out", type=_path, required=True, metavar="DIR", help="a stopped run goes on from here")
    parser.add_argument("--cases", type=_path, metavar="DIR", help="labelled real pieces, for the classifier")
    minutes = _decimal(0.01, "min", "minutes, such as 30")
    parser.add_argument("--minutes", type=minutes, default=60, metavar="N", help="time limit (60)")
    parser.add_argument("--steps", type=_whole(1), metavar="N", help="stop sooner, after this many steps")
    parser.add_argument("--batch", type=_whole(1), metavar="N", help="examples in a step")
    parser.add_argument("--workers", type=_whole(0), default=0, metavar="N", help="processes that render batches")
    own = "an option of this network alone"
    parser.add_argument("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help=own)
    _add_device(parser)


PARSERS = {
    "solve": _solve,
    "update": _update,
    "undo": _undo,
    "redo": _redo,
    "find": _find,
    "serve": _serve,
    "detect": _detect,
    "tiles": _tiles,
    "export": _export,
    "train": _train,
}


def _add_picture(parser: _Parser) -> None:
    parser.add_argument("--picture", type=_path, metavar="FILE", help="the finished picture, or a photo of the box")
    parser.add_argument("--sample", action="store_true", help="use the bundled sample puzzle")


def _add_exports(parser: _Parser) -> None:
    parser.add_argument("--json", type=_path, metavar="FILE", help="write each piece's cell, rotation and confidence")
    parser.add_argument("--image", type=_path, metavar="FILE", help="write the solved puzzle, as PNG or JPEG")
    parser.add_argument("--overlays", action="store_true", help="draw numbers and rotations on that image")
    parser.add_argument("--guide", type=_path, metavar="FILE.pdf", help="write a guide to print")
    parser.add_argument("--replacements", type=_path, metavar="FILE.pdf", help="write the missing pieces, to cut out")
    width = "the finished puzzle's width, so that those print at true size"
    centimetres = _decimal(1, "cm", "centimetres, such as 68.5")
    parser.add_argument("--width", type=centimetres, metavar="CM", help=width)
    _add_force(parser)


def _add_force(parser: _Parser) -> None:
    force = "replace a file that Jigsight did not write, or a project that holds your work"
    parser.add_argument("--force", action="store_true", help=force)


def _add_job(parser: _Parser) -> None:
    parser.add_argument("--models", type=_path, metavar="DIR", help="use the networks that `train` wrote here")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    _add_device(parser)


def _add_device(parser: _Parser) -> None:
    parser.add_argument("--device", type=str.lower, choices=DEVICES, help="where the networks run (auto)")


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own raises on a name such as ~photo.jpg


def _whole(least: int) -> Callable[[str], int]:
    def whole(text: str) -> int:
        if (value := whole_number(text, "px")) is None or value < least:
            raise argparse.ArgumentTypeError(f'give a whole number from {least} up, not "{text}"')
        return value

    return whole


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 5 and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"give a number from 0 to 65535, not {text}")
    return int(text)


def _decimal(least: float, unit: str, example: str) -> Callable[[str], float]:
    def decimal(text: str) -> float:
        if (value := decimal_number(text, unit)) is None or value < least:
            raise argparse.ArgumentTypeError(f'give {example}, from {least} up, not "{text}"')
        return value

    return decimal


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"give NAME=VALUE, not {text}")
    return name.replace("-", "_"), value


def _mended(words: Sequence[str]) -> list[str]:
    """What follows `--` is files, which argparse forgets when options and files may be mixed."""
    end = words.index("--") if "--" in words else len(words)
    return [*_rejoin(words[:end]), *(f"./{word}" if word.startswith("-") else word for word in words[end + 1 :])]


def _rejoin(words: Sequence[str]) -> list[str]:
    """Mend what the shell split, as in `--grid 6 x 9`, and keep `--corners -4,0,...` from passing for an option."""
    joined: list[str] = []
    for word in words:
        last = joined[-1] if joined else ""
        is_part = re.fullmatch(r"[-+.,;xX×\d\s]+", word)
        if is_part and last in ("--grid", "--pieces", "--corners"):
            joined[-1] += f"={word}"
        elif is_part and last.startswith(("--grid=", "--pieces=", "--corners=")) and not Path(word).exists():
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined
