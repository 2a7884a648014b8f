"""Any run of edits, saves and restarts loses no change that was acknowledged, and gives no number out twice.

The workspace, the solver and the files are real. Only the finding of pieces is replaced, by the renderer's answers.
"""

import tempfile
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

import pipeline
from app.state import changes
from app.state.solver import Change, is_solved
from app.state.workspace import Workspace
from pipeline.project import ProjectFile, open_project, save_project
from tests.half_built import FRAME, PAIR, as_found, with_photos_of

ROW = ((1, 1), (1, 2), (1, 3))
TABLES = {
    "early": ((FRAME, PAIR), ()),
    "without a row": ((FRAME, PAIR), ROW),
    "row built in": (([*FRAME, *ROW], PAIR), ()),
}
PICKS = st.integers(0, 99)
PATIENCE_SECONDS = 600


@cache
def shot(name):
    return as_found(*TABLES[name])


@cache
def start():
    return pipeline.solve_puzzle(shot("without a row"))


@dataclass(frozen=True)
class Facts:
    """What the person would miss."""

    photos: tuple
    pieces: frozenset
    groups: frozenset
    pins: frozenset
    laid: frozenset

    @classmethod
    def of(cls, puzzle):
        photos = tuple(photo.id for photo in puzzle.photos)
        groups = frozenset(group.id for group in puzzle.groups)
        return cls(photos, frozenset(puzzle.by_id), groups, puzzle.board.pins, puzzle.board.laid)


@dataclass(frozen=True)
class Expected:
    """One entry of the history, with what Undo or Redo must lead to if the program is restarted there."""

    facts: Facts
    undoes_to: Facts | None = None
    redoes_to: Facts | None = None


class Evening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.holder = tempfile.TemporaryDirectory(), QObject()
        self.path, self.workspace = Path(self.folder.name) / "a.jigsight", None
        save_project(start(), self.path)
        self.saved = Expected(Facts.of(start()))
        self.used = self.used_when_saved = self.saved.facts.pieces, self.saved.facts.groups
        self.files_left = {}  # what other programs saved, and this one must leave alone
        self.reopen()

    def teardown(self):
        self.workspace.close()
        self.folder.cleanup()

    @property
    def puzzle(self):
        return self.document.puzzle

    @property
    def now(self):
        return self.history[self.at]

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.workspace.solver.worker.busy:
            assert time.monotonic() < deadline
            time.sleep(0.002)
            QApplication.processEvents()

    def edit(self, make, *, is_step=False):
        """Returns the facts before and after, which are the same if the edit was refused."""
        before, index = self.now, self.document.history.index()
        make()
        self.wait()
        if self.document.history.index() == index:
            return before.facts, before.facts
        facts = Facts.of(self.puzzle)
        pieces, groups = self.used
        assert pieces.isdisjoint(facts.pieces - before.facts.pieces)
        assert groups.isdisjoint(facts.groups - before.facts.groups)
        self.used = pieces | facts.pieces, groups | facts.groups
        self.history[self.at + 1 :] = [Expected(facts, before.facts) if is_step else replace(before, facts=facts)]
        self.at += 1
        return before.facts, facts

    def request(self, change, **how):
        return self.edit(lambda: self.workspace.solver.request(change), **how)

    def select(self, pick):
        ids = sorted(self.puzzle.board.spots)
        self.workspace.selection.select([chosen := ids[pick % len(ids)]])
        return chosen

    @precondition(lambda self: len(self.puzzle.photos) < 3)
    @rule(table=st.sampled_from(list(TABLES)))
    def add(self, table):
        before, after = self.request(Change("Add", lambda puzzle, _job: with_photos_of(puzzle, shot(table))))
        assert after.photos[:-1] == before.photos
        assert after.pieces > before.pieces and after.pins == before.pins and after.laid >= before.laid

    @precondition(lambda self: self.puzzle.photos)
    @rule(pick=PICKS)
    def remove_photo(self, pick):
        photo = self.puzzle.photos[pick % len(self.puzzle.photos)]
        others = {piece.id for piece in self.puzzle.in_play if self.puzzle.photos[piece.photo] is not photo}
        before, after = self.request(changes.remove_photo(photo))
        assert set(after.photos) == set(before.photos) - {photo.id}
        assert after.pins >= before.pins & (others | after.pieces)
        assert after.laid >= before.laid & (others | after.pieces)

    @precondition(lambda self: self.puzzle.board.spots)
    @rule(pick=PICKS)
    def remove_piece(self, pick):
        gone = {self.select(pick)}
        before, after = self.request(changes.delete_pieces(gone))
        assert after.pieces == before.pieces - gone
        assert after.pins >= before.pins - gone and after.laid >= before.laid - gone

    @precondition(lambda self: self.puzzle.board.spots)
    @rule(pick=PICKS)
    def pin(self, pick):
        chosen = self.select(pick)
        before, after = self.edit(self.workspace.corrections.toggle_pins)
        assert after == replace(before, pins=before.pins ^ {chosen})

    @precondition(lambda self: self.puzzle.board.spots)
    @rule(pick=PICKS)
    def tick(self, pick):
        chosen = self.select(pick)
        before, after = self.edit(self.workspace.corrections.toggle_laid)
        assert after == replace(before, laid=before.laid ^ {chosen})

    @precondition(lambda self: is_solved(self.puzzle))
    @rule(table=st.sampled_from(list(TABLES)))
    def update(self, table):
        def apply(puzzle, job):
            return pipeline.as_table_now(puzzle, with_photos_of(puzzle, shot(table)), job)

        distinct = {piece.id for piece in self.puzzle.pieces if not self.puzzle.same_as(piece.id)}
        before, after = self.request(Change("Table Now", apply, needs_solve=False), is_step=True)
        loose_again = {piece.id for piece in self.puzzle.on_table}
        assert after.photos != before.photos
        assert after.pieces >= distinct and after.pins == before.pins and after.laid >= before.laid - loose_again

    @precondition(lambda self: self.at > 0)
    @rule()
    def undo(self):
        self.document.history.undo()
        self.at -= 1
        self.wait()

    @precondition(lambda self: self.at < len(self.history) - 1)
    @rule()
    def redo(self):
        self.document.history.redo()
        self.at += 1
        self.wait()

    @rule()
    def save(self):
        if self.document.unsaved:
            if self.unseen_save:
                self.files_left[self.path], self.unseen_save = self.unseen_save, None
            self.path = self.file.save(self.puzzle)
            self.document.mark_saved(self.puzzle, self.path)
        self.saved, self.used_when_saved = self.now, self.used
        assert Facts.of(open_project(self.path)) == self.now.facts

    @rule()
    def another_program_saves(self):
        file = ProjectFile(self.path)
        puzzle = file.open()
        file.save(replace(puzzle, stages=(*puzzle.stages, "Another program")))
        self.unseen_save = self.path.read_bytes()

    @rule()
    def reopen(self):
        """What was not saved is given up, as after Discard."""
        if self.workspace:
            self.workspace.close()
        self.workspace, self.file = Workspace(self.holder), ProjectFile(self.path)
        self.document, self.unseen_save = self.workspace.document, None
        self.document.reset(self.file.open(), self.path, saved=True)
        self.history, self.at, self.used = [self.saved], 0, self.used_when_saved
        if earlier := self.saved.undoes_to:
            self.history, self.at = [Expected(earlier, redoes_to=self.saved.facts), self.saved], 1
        elif later := self.saved.redoes_to:
            self.history.append(Expected(later, undoes_to=self.saved.facts))

    @rule()
    def save_and_reopen(self):
        self.save()
        self.reopen()

    @invariant()
    def all_is_as_expected(self):
        history = self.document.history
        assert Facts.of(self.puzzle) == self.now.facts
        assert (history.index(), history.count()) == (self.at, len(self.history) - 1)
        assert all(path.read_bytes() == data for path, data in self.files_left.items())


@pytest.mark.usefixtures("open_window")  # for settings of its own
def test_no_change_is_lost_and_no_number_is_used_twice():
    options = settings(
        max_examples=12,
        stateful_step_count=20,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking would take many minutes
    )
    run_state_machine_as_test(seed(0)(Evening), settings=options)
