"""Training a network on a folder of pictures."""

import importlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import msgspec

from models.arrays import Pixels
from pipeline import lazy
from pipeline.errors import InputError
from pipeline.images import load_pixels
from pipeline.images.kinds import SUFFIXES
from pipeline.system.disk import check_outputs, make_folder
from pipeline.system.job import Job

if TYPE_CHECKING:
    from models.training import Budget

NETWORKS = ("detector", "outline", "classifier", "puzlm", "edges", "upright")
FINDING = ("detector", "outline")
HANDED_IN = ("labelled", "shortlister")  # options that are never typed
LONGEST = 1600  # no network looks at more pixels than this along a picture
CACHE_BYTES = 2_000_000_000


class Pictures(Sequence[Pixels]):
    """The pictures in a folder and its subfolders, in order of name. Each is read when first asked for."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give a folder of pictures to train on.")
        found = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES and path.is_file())
        self.paths = sorted(found)
        if not self.paths:
            raise InputError(f"{folder} holds no pictures. Give a folder with JPEG, PNG or WebP files in it.")
        self._cache: dict[Path, Pixels] = {}
        self._room = CACHE_BYTES

    def __len__(self) -> int:
        return len(self.paths)

    @overload
    def __getitem__(self, index: int) -> Pixels: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pixels]: ...
    def __getitem__(self, index: int | slice) -> Pixels | list[Pixels]:
        if isinstance(index, slice):
            return [self._read(path) for path in self.paths[index]]
        return self._read(self.paths[index])

    def _read(self, path: Path) -> Pixels:
        if path in self._cache:
            return self._cache[path]
        pixels = load_pixels(path, longest=LONGEST)
        if pixels.nbytes <= self._room:
            self._cache[path] = pixels
            self._room -= pixels.nbytes
        return pixels


def train(
    network: str, pictures: Sequence[Pixels], out: Path, budget: "Budget", cases: Path | None = None, **options: Any
) -> Path:
    """Train one of `NETWORKS`, and return the weights file that it wrote into `out`.

    `cases` is a folder of labelled real pieces, for the classifier. `options` are the keyword arguments of the
    network's own `train`, and may be given as text.
    """
    return train_with(network, pictures, out, budget, cases, options)


def train_with(
    network: str, pictures: Sequence[Pixels], out: Path, budget: "Budget", cases: Path | None, options: dict[str, Any]
) -> Path:
    """As `train`, for options that someone typed, whose names may be anything."""
    if network not in NETWORKS:
        raise InputError(f'There is no network called "{network}". Choose one of {", ".join(NETWORKS)}.')
    if cases and network != "classifier":
        raise InputError(f"Only the classifier learns from labelled cases. Leave out {cases}.")
    run = importlib.import_module(f"models.{network}.training").train
    if isinstance(grounds := options.get("grounds"), str | Path):
        options["grounds"] = Pictures(Path(grounds))
    real = Pictures(Path(options.pop("real"))) if "real" in options and network in FINDING else None
    options = _typed_options(run, options)
    make_folder(out)
    weights = out / f"{network}.safetensors"
    check_outputs([weights])
    if real:
        options["real"] = lazy.labelled_photos(real, out / "labels")
    if cases:
        options["labelled"] = lazy.labelled_puzzles(cases, options.get("sizes", "shipped"), Job())
    if network == "classifier":
        options["shortlister"] = lazy.shortlist
    run(pictures, out, budget, **options)
    return weights


def _typed_options(run: Callable[..., object], options: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(run, eval_str=True).parameters.values()
    known = {p.name: p for p in parameters if p.kind is p.KEYWORD_ONLY and p.name not in HANDED_IN}
    typed = {}
    for name, value in options.items():
        if name not in known:
            raise InputError(f'This network has no option "{name}". Its options are: {", ".join(known) or "none"}.')
        try:
            typed[name] = _from_text(value, known[name].annotation) if isinstance(value, str) else value
        except msgspec.MsgspecError as error:
            raise InputError(f'"{value}" does not suit the option {name} ({error}). See docs/training.md.') from error
    return typed


def _from_text(text: str, annotation: object) -> object:
    value = msgspec.json.decode(text) if text.startswith(("[", "{")) else text
    return msgspec.convert(value, annotation, strict=False, dec_hook=lambda kind, word: kind(word))
