"""The files that a command writes: checked before the work, and written after it."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from app.cli import BAD_INPUT, FAILED
from app.cli.streams import complain, printable, say
from pipeline import export
from pipeline.edits.steps import as_step
from pipeline.errors import InputError, SaveError
from pipeline.export import kinds
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle
from pipeline.system.disk import check_outputs, has_contents

Writer = Callable[[Puzzle, Path], None]
Output = Callable[[Puzzle], Path]  # writes the file, and says where

KINDS = {"json": kinds.RESULT, "image": kinds.IMAGE, "guide": kinds.PDF, "replacements": kinds.PDF}
OR_FORCE = "Choose another name, or add --force to replace it."


def exports(options: Namespace) -> dict[str, Writer]:
    if options.width and not options.replacements:
        raise InputError("--width sets the size of replacement pieces. Add --replacements FILE.pdf, or leave it out.")
    return {
        "json": export.export_json,
        "image": partial(export.export_image, overlays=options.overlays),
        "guide": export.export_guide,
        "replacements": partial(export.export_replacements, width_mm=options.width and 10 * options.width),
    }


def checked_outputs(options: Namespace, inputs: Iterable[Path], **writers: Writer) -> list[Output]:
    """The files asked for, with `--project` first, once it is sure that all can be written and nothing is lost."""
    paths = {name: path for name in writers if (path := getattr(options, name))}
    projects = [options.project] if getattr(options, "project", None) else []
    check_outputs([*projects, *paths.values()], inputs)
    if options.image:
        export.image_format(options.image)
    for name, path in paths.items():
        check_replaceable(path, name, options.force)
    outputs = [_new_project(path, options.force) for path in projects]
    return outputs + [partial(_written, writers[name], path) for name, path in paths.items()]


def check_replaceable(path: Path, option: str, force: bool) -> None:
    if not force:
        kinds.check_own(path, KINDS[option], OR_FORCE)


def finish(puzzle: Puzzle, outputs: list[Output], summary: str) -> int:
    """Write every output that can be written, so that one failure does not lose the others."""
    lines = [summary]
    status = 0
    for write in outputs:
        try:
            lines.append(f"Wrote {write(puzzle)}")
        except (SaveError, InputError) as error:
            complain(str(error))
            status = FAILED if isinstance(error, SaveError) else BAD_INPUT
    say(printable("\n".join(lines)))
    return status


def _written(write: Writer, path: Path, puzzle: Puzzle) -> Path:
    write(puzzle, path)
    return path


def _new_project(path: Path, force: bool) -> Output:
    file = ProjectFile(path)
    try:
        old = file.open() if has_contents(path) else Puzzle()
    except InputError as error:
        if not force:
            raise InputError(f"{path} would be overwritten, and does not open as a project. {OR_FORCE}") from error
        old = Puzzle()
    if old.holds_work and not force:
        raise InputError(
            f"{path} holds your work, such as pins and ticks, which solving afresh would wipe. For new photos of the "
            f"table, use `jigsight update {path} PHOTO`. {OR_FORCE}"
        )
    return lambda new: file.save(as_step("Solve", old, new) if old.holds_work or _is_reframed(old, new) else new)


def _is_reframed(old: Puzzle, new: Puzzle) -> bool:
    """Whether these are photos that the project had, with another picture or grid."""
    shares_photo = {photo.id for photo in old.photos} & {photo.id for photo in new.photos}
    old_frame, new_frame = ((each.picture and each.picture.id, each.board.grid) for each in (old, new))
    return bool(shares_photo) and old_frame != new_frame
