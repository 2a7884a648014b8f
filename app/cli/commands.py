"""The commands that need no screen. Each checks its outputs, does the work, and returns an exit status."""

import os
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pipeline
from app import lazy
from app.cli import BAD_INPUT
from app.cli.console import console_job
from app.cli.inputs import expand, own_models, photos_and_picture
from app.cli.outputs import check_replaceable, checked_outputs, exports, finish
from app.cli.streams import complain, printable, say
from app.system import load_torch_before_qt
from pipeline import export, training
from pipeline.errors import InputError
from pipeline.hints import Hints
from pipeline.images import load_photo
from pipeline.inputs.checks import check_hints, load_photos
from pipeline.project import ProjectFile, open_project
from pipeline.puzzle import Puzzle
from pipeline.system.disk import check_outputs, make_folder


def solve(options: Namespace) -> int:
    photos, picture = photos_and_picture(options)
    if not (photos or picture):
        raise InputError("No photo was given. Name a photo of the pieces, or try `jigsight solve --sample`.")
    if options.grid and options.cut == "free":
        raise InputError("A free cut has no rows and columns. Leave out --grid, and give --pieces if you know it.")
    if options.corners and not picture:
        raise InputError("--corners are points in the picture, and there is none. Add --picture, or leave them out.")
    outputs = checked_outputs(options, [*photos, picture] if picture else photos, **exports(options))
    hints = Hints(corners=options.corners, grid=options.grid, piece_count=options.pieces, cut=options.cut)
    with console_job(own_models(options.models), options.quiet) as job:
        puzzle = pipeline.solve(photos, picture, hints, job)
    return finish(puzzle, outputs, export.summary(puzzle))


def detect(options: Namespace) -> int:
    photos = expand(options.photos)
    outputs = checked_outputs(options, photos, json=export.export_detections, image=export.export_boxes)
    with console_job(own_models(options.models), options.quiet) as job:
        puzzle = pipeline.detect(photos, job)
    return finish(puzzle, outputs, export.detection_summary(puzzle))


def update(options: Namespace) -> int:
    photos = expand(options.photos)
    outputs = checked_outputs(options, [options.source, *photos], **exports(options))
    file = ProjectFile(options.source)
    before = file.open()
    check_outputs([options.source], photos)
    with console_job(own_models(options.models), options.quiet) as job:
        puzzle = pipeline.update(before, load_photos(photos, job), job)
    summary = f"{export.changes(before, puzzle)}.\n{export.summary(puzzle)}"
    return finish(puzzle, [file.save, *outputs], summary)


def undo(options: Namespace) -> int:
    done = "Undid “{}”, and whatever was changed after it. `jigsight redo` brings that back."
    return _cross_step(options.source, pipeline.undo, done)


def redo(options: Namespace) -> int:
    return _cross_step(options.source, pipeline.redo, "Brought back “{}”. `jigsight undo` takes it back again.")


def _cross_step(path: Path, cross: Callable[[Puzzle], Puzzle], done: str) -> int:
    file = ProjectFile(path)
    before = file.open()
    check_outputs([path])
    puzzle = cross(before)
    assert puzzle.step
    return finish(puzzle, [file.save], f"{done.format(puzzle.step.name)}\n{export.summary(puzzle)}")


def find(options: Namespace) -> int:
    photos = expand(options.photos)
    project = open_project(options.source, with_step=False)
    places = partial(export.export_places, project)
    outputs = checked_outputs(options, [options.source, *photos], json=export.export_json, image=places)
    with console_job(own_models(options.models), options.quiet) as job:
        found = pipeline.find(project, load_photos(photos, job), job)
    return finish(found, outputs, export.places(project, found))


def serve(options: Namespace) -> int:
    if options.source and (options.sample or options.project):
        raise InputError(f"{options.source} is a project, and is saved in place. Leave out --sample and --project.")
    if options.project and os.path.lexists(options.project):
        raise InputError(f"{options.project} exists. To go on with it, leave out --project; or choose another name.")
    path = options.source or options.project
    file = ProjectFile(path) if path else None
    puzzle = file.open() if file and options.source else None
    check_outputs([path] if path else [])
    load_torch_before_qt()
    lazy.serve_page(puzzle, file, options)
    raise KeyboardInterrupt  # nothing else ends it


def export_project(options: Namespace) -> int:
    outputs = checked_outputs(options, [options.source], **exports(options))
    puzzle = open_project(options.source, with_step=False)
    return finish(puzzle, outputs, export.summary(puzzle))


def tiles(options: Namespace) -> int:
    sheets = expand(options.sheets)
    models = own_models(options.models)
    hints = Hints(tile=options.tile, gap=options.gap, turned=options.turned)
    check_hints(hints, None)
    make_folder(options.out)
    results = [(options.out / f"{sheet.stem}.json", options.out / f"{sheet.stem}.png") for sheet in sheets]
    check_outputs([path for pair in results for path in pair], sheets)
    for json_path, image_path in results:
        check_replaceable(json_path, "json", options.force)
        check_replaceable(image_path, "image", options.force)
    status = 0
    stages: dict[str, None] = {}
    for sheet, (json_path, image_path) in zip(sheets, results, strict=True):
        try:
            with console_job(models, options.quiet) as job:
                puzzle = pipeline.tiles.solve_sheet(load_photo(sheet), hints, job, options.solver)
        except InputError as error:
            complain(str(error))
            status = BAD_INPUT
            continue
        export.export_json(puzzle, json_path)
        export.export_image(puzzle, image_path)
        say(printable(" ".join([f"{sheet.name}: {export.verdict(puzzle)}.", *puzzle.notes])))
        stages |= dict.fromkeys(puzzle.stages)
    if stages:
        say(printable(f"Stages: {', '.join(stages)}.\nWrote the results to {options.out}"))
    return status


def train(options: Namespace) -> int:
    pictures = training.Pictures(options.pictures)
    from models.training import Budget  # loads torch, which a mistyped folder should not wait for

    budget = Budget(options.minutes, options.steps, options.batch, options.workers)
    weights = training.train_with(options.network, pictures, options.out, budget, options.cases, dict(options.set))
    say(printable(f"Wrote {weights}. Use it with --models {options.out}"))
    return 0


COMMANDS = {
    "solve": solve,
    "update": update,
    "undo": undo,
    "redo": redo,
    "find": find,
    "serve": serve,
    "detect": detect,
    "tiles": tiles,
    "export": export_project,
    "train": train,
}
