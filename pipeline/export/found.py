"""The answer to "where do these pieces go?", in words and on the board."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from pipeline import lazy
from pipeline.board import Grid, Place
from pipeline.core.layout import Site
from pipeline.export.image import on_paper, save_image
from pipeline.export.phrases import NO_GRID_YET, ninth_name, site_name
from pipeline.export.shown import as_shown, short_way, shown_place
from pipeline.guidance import certainty
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, render_board

OTHER_PLACES = 3  # at most, for a piece in doubt
LEAST_CHANCE = 0.01  # of one of those
LONGEST_PX = 2400
LARGEST_CELL_PX = 200
VEIL = 0.45  # of white over the rest of the board


def places(project: Puzzle, found: Puzzle) -> str:
    """A line for each piece that `find` saw, and then its notes."""
    project = _with_room(project, found)
    found = replace(found, board=replace(found.board, turn=project.board.turn))
    sites = _sites(project, found)
    lines = [_answer(project, found, piece, sites.get(piece.id)) for piece in found.on_table]
    no_grid = [f"{NO_GRID_YET}."] if certainty.lacks_grid(found) else []
    return "\n".join([*lines, *no_grid, *found.notes])


def export_places(project: Puzzle, found: Puzzle, path: Path) -> None:
    """The project's board, with each found piece in its place and ringed. With no spoilers, only what is laid."""
    project = _with_room(project, found)
    shown = as_shown(project)
    sites = {i: _shown_site(project, site) for i, site in _sites(project, found).items()}
    if project.no_spoilers:
        board = shown.board
        spots = {i: spot for i, spot in board.spots.items() if i in board.laid}
        laid = {i: place for i, place in board.places.items() if i in board.laid}
        shown = replace(shown, board=replace(board, spots=spots, places=laid))
        sites = {i: site for i, site in sites.items() if not site.island}
    left, top, right, bottom = board_extent(shown)
    cell_px = min(LARGEST_CELL_PX, LONGEST_PX / max(right - left, bottom - top))
    pixels = render_board(shown, cell_px, faint_picture=not project.no_spoilers)
    image = on_paper(Image.fromarray(pixels))
    if shown.board.placed or shown.groups:  # the picture alone is faint enough
        image = Image.blend(image, Image.new("RGB", image.size, "white"), VEIL)
    lazy.mark_found(image, shown, found, sites)
    save_image(image, path)


def on_scale_of(project: Puzzle, found: Puzzle) -> Puzzle:
    """A picture with no piece yet has only a guess of its size in pieces, and what was found in it knows better."""
    if project.pieces or found.evidence.free is None:
        return project
    return replace(project, evidence=found.evidence.without(found.evidence.ids), corners=found.corners)


def _with_room(project: Puzzle, found: Puzzle) -> Puzzle:
    """Without a picture, a new piece can add a row or a column."""
    grid = Grid(*map(max, project.board.grid, found.board.grid))
    return replace(on_scale_of(project, found), board=replace(project.board, grid=grid))


def _sites(project: Puzzle, found: Puzzle) -> dict[int, Site]:
    """One on an island that the project does not have would mean nothing to the person."""
    return {i: site for i, site in found.layout.sites.items() if site.island in (0, *project.layout.islands)}


def _shown_site(project: Puzzle, site: Site) -> Site:
    return shown_place(project, site) if isinstance(site, Place) else project.grid_layout.shown_spot(site)


def _answer(project: Puzzle, found: Puzzle, piece: Piece, site: Site | None) -> str:
    name = f"Piece {piece.id} in {found.photos[piece.photo].name}"
    if site is None:
        shown = found.same_as(piece.id)
        return f"{name}: {f'the same as piece {shown}' if shown else found.aside.get(piece.id, 'no place found')}."
    chance = certainty.chance_of(found, piece.id)
    if certainty.is_a_guess(found, piece.id):
        why = " ".join(certainty.why_unknown(found, piece))
        return f"{name}: {certainty.CANNOT_TELL}. {why}"
    answer = f"{_name(project, found, site)}; {_turn(short_way(found.layout.rotation(piece, site)))}"
    if certainty.Certainty.of(chance) is certainty.Certainty.FACT:
        return f"{name}: {answer}."
    others = [
        f" Or {_name(project, found, other)} ({certainty.percent(odds)})."
        for other, odds in lazy.alternatives(found, piece.id, OTHER_PLACES + 1)
        if found.corners and other != site and odds >= LEAST_CHANCE
    ]
    return f"{name}: perhaps {answer}. {certainty.how_likely(chance)}.{''.join(others[:OTHER_PLACES])}"


def _name(project: Puzzle, found: Puzzle, site: Site) -> str:
    if certainty.lacks_grid(found):
        return ninth_name(project, site)
    return site_name(project, site) + f" of island {site.island}" * bool(site.island)


def _turn(degrees: int) -> str:
    return f"turn it {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}" if degrees else "no turn"
