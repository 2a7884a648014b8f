"""What the page can do, and the state that it shows. All of it runs on the main thread."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct
from PySide6.QtCore import QObject, QPointF, QSizeF, Signal
from PySide6.QtGui import QGuiApplication, QImage

from app.drawing.art import Art
from app.drawing.board_scene import BoardScene
from app.drawing.cards import Card, card_of
from app.drawing.scene import Scene
from app.drawing.table_scene import TableScene
from app.phone import cards, scenes
from app.phone.inbox import Batch, Inbox
from app.phone.spool import KeptJob, Sent
from app.state import changes, wording
from app.state.changes import Upload
from app.state.commands import Command, command_table
from app.state.messages import Notice, Remark
from app.state.noticeboard import Noticeboard, notices_of
from app.state.solver import awaits_solve, is_solved
from app.state.workspace import Workspace
from app.state.workspace.library import Switch
from pipeline.core.table import Photo
from pipeline.errors import InputError, SaveError
from pipeline.guidance.certainty import percent
from pipeline.inputs.checks import check_corners
from pipeline.puzzle import Puzzle
from pipeline.system.job import Progress

PhotoJob = KeptJob | Literal["where"]
PHOTO_JOBS: tuple[PhotoJob, ...] = ("add", "box", "table", "where")
NOT_NOW = "That cannot be done just now."

Named = TypeVar("Named")
Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]


class Refused(Exception):
    """It cannot be done just now. The message is for the person."""


class Touch(Struct, forbid_unknown_fields=True):
    do: str  # a command's name
    subject: int = 0  # the card, the banner or the offer that was on the screen
    choice: Annotated[int, Meta(ge=0)] | None = None  # which of that banner's buttons, or of the card's places
    item: str = ""  # a use's name, a set's letter, a photo's or a project's id, or the size as typed
    corners: list[tuple[Coordinate, Coordinate]] | None = None  # in the picture; None has them found
    x: Coordinate = 0
    y: Coordinate = 0


class Remote(QObject):
    visited = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, art: Art, inbox: Inbox, switch: Switch) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._document = document = workspace.document
        self._art = art
        self._inbox = inbox
        self._switch = switch
        self._shared_commands = {name: each for name, each in command_table(workspace).items() if each.on_phone}
        self._table = TableScene(workspace, art, QSizeF(1, 1))  # the viewer is about square, however the phone is held
        self._board = BoardScene(workspace, art)
        self._banners = Noticeboard(self, workspace, self._advice)  # kept here, so that a reload brings them back
        # The server's thread reads these two, to tell when there is news.
        self.version = 1
        self.progress = self._no_progress_yet()
        self._drawing = 0  # counts the changes to the scenes
        self._are_scenes_stale = True
        self._subject: tuple[int, object] = (0, None)
        self._remark = ""
        self._is_listening = False
        for signal in (document.changed, workspace.display.changed, art.photos.picture_changed):
            signal.connect(self._redraw)
        for source in (art.pieces, art.groups, art.sought):
            source.changed.connect(self._redraw)
        for signal in (workspace.hand.changed, self._banners.changed, inbox.changed, document.history.indexChanged):
            signal.connect(self._note_change)
        document.file_changed.connect(self._note_change)
        workspace.solver.worker.progressed.connect(self._note_progress)
        workspace.solver.working_changed.connect(self._follow_solver)
        inbox.box_taken.connect(self._confirm_box)
        workspace.messages.said.connect(self._hear)
        workspace.messages.noticed.connect(self._pass_on)
        workspace.hand.changed.connect(self._banners.follow)
        self._banners.start()

    def state(self) -> dict[str, Any]:
        self.visited.emit()
        self._refresh_scenes()
        remark = self._remark
        self._remark = ""
        card = self._card()
        return {
            "version": self.version,
            "name": wording.document_name(self._document),
            "status": self._status(),
            "progress": self.progress and self.progress._asdict(),
            "remark": remark,
            "hintsOnly": self._document.no_spoilers,
            "missing": cards.missing_of(self._workspace),
            "sorting": cards.sets_of(self._workspace),
            "setup": cards.setup_of(self._workspace),
            "isSolved": is_solved(self._document.puzzle) and not self._workspace.solver.working,
            "hasPicture": self._document.shown.picture is not None,
            "hasImage": self.solved() is not None,
            "awaitsSolve": awaits_solve(self._document.puzzle),
            "undo": "Sending the Photos" if self._inbox.is_busy else self._document.history.undoText(),
            "redo": self._document.history.redoText(),
            "offer": cards.offer_of(self._inbox),
            "can": [job for job in PHOTO_JOBS if not self._hindrance(job)]
            + [name for name, command in self._commands(Touch("")).items() if command.when()],
            "banners": [
                {"id": number, "text": each.text, "error": each.is_error, "buttons": [b.text for b in each.buttons]}
                for number, each in self._banners.shown.items()
            ],
            "card": card and self._card_on_page(card),
            "table": scenes.table_on_page(self._table, f"layer?v={self._drawing}"),
            "board": scenes.board_on_page(self._board, card, f"board?v={self._drawing}"),
        }

    def touch(self, touch: Touch) -> None:
        _check_no_dialog()
        command = self._commands(touch).get(touch.do)
        if command and command.needs_same_pick and touch.subject != self._number_of(self._card()):
            raise Refused("Another piece is shown by now, so nothing was changed.")
        if not (command and command.when()):
            raise Refused(NOT_NOW)
        self._is_listening = True  # any other remark is about the window's mouse and keys
        try:
            command.run()
        except (InputError, SaveError) as error:
            raise Refused(str(error)) from error
        finally:
            self._is_listening = False
            self._note_change()

    def check_job(self, job: PhotoJob) -> None:
        if job != "table":  # which only waits
            _check_no_dialog()
        if why := self._hindrance(job):
            raise Refused(why)

    def take(self, job: PhotoJob, photos: Sequence[Upload]) -> None:
        self.check_job(job)
        self._forget_errors()
        if job == "where":
            self._inbox.ask_where(photos)
        else:
            self._inbox.receive(job, photos)
        self._note_change()

    def sent(self, photo_id: str) -> Sent | None:
        return next((photo for photo in self._inbox.photos if photo.id == photo_id), None)

    def photo(self, photo_id: str) -> Photo | None:
        puzzle = self._document.shown
        picture = [puzzle.picture] if puzzle.picture and self._workspace.display.shows_picture else []
        return next((photo for photo in (*puzzle.photos, *picture) if photo.id == photo_id), None)

    def solved(self) -> Puzzle | None:
        """For saving its image, if that may be seen."""
        puzzle = self._document.puzzle
        has_pieces = puzzle.board.placed or puzzle.constraints.filled
        return puzzle if has_pieces and not puzzle.no_spoilers else None

    def board_image(self) -> QImage:
        self._refresh_scenes()
        return scenes.board_image(self._board)

    def table_layer(self) -> QImage:
        self._refresh_scenes()
        return scenes.table_layer(self._table)

    def close_up(self) -> QImage | None:
        self._refresh_scenes()
        card = self._card()
        return scenes.close_up(self._board, card) if card else None

    def _commands(self, touch: Touch) -> dict[str, Command]:
        """The shared ones, and those about the page's own parts. Undo and Redo must mind the photos that it sent."""
        puzzle = self._document.puzzle
        display = self._workspace.display
        hand = self._workspace.hand
        is_idle = not self._workspace.solver.working
        undo = self._shared_commands["undo"]
        redo = self._shared_commands["redo"]
        return self._shared_commands | {
            "table-tap": Command(partial(self._tap, self._table, touch)),
            "board-tap": Command(partial(self._tap, self._board, touch)),
            "cell": Command(partial(self._show_cell, touch)),
            "set": Command(partial(self._choose_set, touch)),
            "size": Command(partial(self._set_size, touch), lambda: not (puzzle.is_empty or puzzle.is_sheet)),
            "corners": Command(partial(self._set_corners, touch), lambda: puzzle.picture and display.shows_picture),
            "lid": Command(partial(self._confirm_lid, touch), lambda: puzzle.picture and display.shows_picture),
            "rival": Command(partial(self._choose_rival, touch), lambda: hand.rivals, needs_same_pick=True),
            "remove-photo": Command(partial(self._remove_photo, touch), lambda: not puzzle.is_sheet),
            "new-puzzle": Command(partial(self._switch, None), lambda: is_idle and not puzzle.is_empty),
            "open-recent": Command(partial(self._open, touch), lambda: is_idle),
            "banner": Command(partial(self._banners.answer, touch.subject, touch.choice)),
            "use": Command(partial(self._use, touch)),
            "remove": Command(partial(self._discard, touch, touch.item)),
            "discard": Command(partial(self._discard, touch)),
            "undo": Command(partial(self._undo, undo), lambda: undo.when() or self._inbox.is_busy),
            "redo": Command(partial(self._redo, redo), lambda: redo.when() and not self._workspace.solver.working),
        }

    def _tap(self, scene: Scene, touch: Touch) -> None:
        self._refresh_scenes()
        scene.pick(QPointF(touch.x, touch.y) / scenes.SCALE)

    def _use(self, touch: Touch) -> None:
        batch = self._offered(touch)
        if touch.item not in self._inbox.uses(batch):
            raise Refused(NOT_NOW)
        if why := self._hindrance(batch.job):
            raise Refused(why)
        self._forget_errors()
        self._inbox.use(batch, touch.item)

    def _discard(self, touch: Touch, photo_id: str | None = None) -> None:
        """That one of the waiting photos, or else all."""
        batch = self._offered(touch)
        self._inbox.discard(batch, [photo for photo in batch.photos if photo_id in (None, photo.id)])

    def _offered(self, touch: Touch) -> Batch:
        offer = cards.offer_of(self._inbox)
        if not (self._inbox.waiting and offer and offer.id == touch.subject):
            raise Refused("Other photos are shown by now, so nothing was changed.")
        return self._inbox.waiting

    def _undo(self, undo: Command) -> None:
        """While photos are being read, sending them was the last thing that the person did."""
        if self._inbox.is_busy:
            self._workspace.solver.cancel()
        else:
            self._remark = f"Undid “{self._document.history.undoText()}”."
            undo.run()

    def _redo(self, redo: Command) -> None:
        self._remark = f"Brought back “{self._document.history.redoText()}”."
        redo.run()

    def _hindrance(self, job: PhotoJob) -> str | None:
        puzzle = self._document.puzzle
        if puzzle.is_sheet:
            return "This is a sheet of tiles, which takes no photos."
        if job in ("table", "where") and not is_solved(puzzle):
            return "The puzzle is not solved yet. Add photos of the pieces, or of the box, first."
        if job == "table" and not puzzle.photos:
            return "There is no table to bring up to date yet. Add photos of the pieces first."
        return None

    def _status(self) -> str:
        puzzle = self._document.shown
        if not (puzzle.photos or puzzle.constraints.filled):
            return "Has the box picture" if puzzle.picture else "No photos yet"
        if self._workspace.solver.working:
            return wording.whats_on_the_table(puzzle)
        return wording.headline(puzzle, self._workspace.display)

    def _choose_set(self, touch: Touch) -> None:
        display = self._workspace.display
        display.toggle_pile(_one([each for each in display.sets if each.letter == touch.item]))

    def _set_size(self, touch: Touch) -> None:
        self._workspace.solver.request(changes.set_size(changes.parse_size(touch.item)))

    def _set_corners(self, touch: Touch) -> None:
        picture = self._document.puzzle.picture
        assert picture
        corners = None if touch.corners is None else tuple(touch.corners)
        if corners is not None:
            check_corners(corners, picture)
        self._workspace.solver.request(changes.set_corners(corners))

    def _confirm_lid(self, touch: Touch) -> None:
        picture = self._document.puzzle.picture
        assert picture
        corners = tuple(touch.corners or ())
        check_corners(corners, picture)
        self._workspace.solver.request(changes.confirm_lid(corners, changes.parse_size(touch.item)))

    def _choose_rival(self, touch: Touch) -> None:
        hand = self._workspace.hand
        hand.choose(_one([rank for rank in hand.rivals if rank == touch.choice]))

    def _remove_photo(self, touch: Touch) -> None:
        photo = _one([photo for photo in self._document.puzzle.photos if photo.id == touch.item])
        self._workspace.solver.request(changes.remove_photo(photo))

    def _open(self, touch: Touch) -> None:
        self._switch(_one([path for key, path in cards.other_projects(self._workspace).items() if key == touch.item]))

    def _show_cell(self, touch: Touch) -> None:
        if not self._document.shown.layout.has_cells:
            self._workspace.selection.select_point(touch.x, touch.y)
            return
        cell = int(touch.y), int(touch.x)
        if not self._document.shown.board.grid.holds(*cell):
            raise Refused(NOT_NOW)
        self._workspace.selection.select_cell(cell)

    def _card(self) -> Card | None:
        return card_of(self._workspace, self._art)

    def _card_on_page(self, card: Card) -> dict[str, Any]:
        hand = self._workspace.hand
        number = self._number_of(card)
        return {
            "id": number,
            "topic": card.topic,
            "title": card.title,
            "facts": card.lines,
            "captions": card.captions,
            "hint": card.hint,
            "hasRegion": card.region is not None,
            "laid": card.laid,
            "rivals": [
                {"rank": rank, "name": f"{wording.rival_name(hand, rank, option)}, {percent(option.chance)}"}
                for rank, option in hand.rivals.items()
            ],
            "inHand": hand.answer and [hand.answers.index(hand.answer) + 1, len(hand.answers)],
            "image": f"close-up?v={self._drawing}-{number}" if card.captions else None,
        }

    def _number_of(self, card: Card | None) -> int:
        """It changes with the card, so that a late or repeated tap on Laid cannot tick off the next piece."""
        selection = self._workspace.selection
        picked = self._workspace.hand.answer, selection.pieces, selection.cell, selection.group, selection.hole
        subject = card and (picked, card.spot, card.region, card.laid)
        if subject != self._subject[1]:
            self._subject = self._subject[0] + 1, subject
        return self._subject[0]

    def _advice(self) -> list[Notice]:
        """The preview has the advice on a photo before the solve has ended."""
        solver = self._workspace.solver
        return notices_of(self._document.shown.advice, solver) + notices_of(self._workspace.hand.advice, solver)

    def _pass_on(self, notice: Notice) -> None:
        self._banners.add(notice._replace(buttons=tuple(button for button in notice.buttons if button.on_phone)))

    def _confirm_box(self) -> None:
        shows_lid = self._workspace.display.shows_picture and not self._document.puzzle.photos
        if not shows_lid:
            self._banners.add(Notice("The photo of the box is now the picture.", until_next_edit=True))

    def _forget_errors(self) -> None:
        self._banners.remove(lambda notice: notice.is_error)

    def _hear(self, remark: Remark) -> None:
        if self._is_listening:
            self._remark = remark.text

    def _no_progress_yet(self) -> Progress | None:
        return Progress(wording.STARTING, 0, 0) if self._workspace.solver.working else None

    def _follow_solver(self) -> None:
        self._note_progress(self._no_progress_yet())

    def _note_progress(self, progress: Progress | None) -> None:
        self.progress = progress and Progress(progress.stage, int(progress.done), int(progress.total))
        self._note_change()

    def _refresh_scenes(self) -> None:
        """Only when the page asks, so that a phone that sleeps costs the window nothing."""
        if self._are_scenes_stale:
            self._table.refresh()
            self._board.refresh()
            self._are_scenes_stale = False

    def _redraw(self) -> None:
        self._drawing += 1
        self._are_scenes_stale = True
        self._note_change()

    def _note_change(self) -> None:
        self.version += 1


def _one(found: Sequence[Named]) -> Named:
    """What the page named may have gone since."""
    if not found:
        raise Refused(NOT_NOW)
    return found[0]


def _check_no_dialog() -> None:
    """A dialog's answer is about the puzzle as it was when the dialog opened."""
    if QGuiApplication.modalWindow():
        raise Refused("A dialog is open on the computer. Close it there, and try again.")
