from dataclasses import replace
from string import Formatter

import pytest

from pipeline import Hints, remove_photo
from pipeline.notes import Kind, Note


@pytest.mark.parametrize("kind", Kind)
def test_a_persons_text_stays_text_in_every_note(kind):
    names = {name for template in kind.value for _, name, _, _ in Formatter().parse(template) if name}
    texts = names & {"photo", "picture", "cause", "sentence"}
    note = Note(kind, dict.fromkeys(names, 2) | dict.fromkeys(texts, "{count} <b>"), hints=Hints())
    assert note.text.count("{") == note.text.count("{count} <b>") == len(texts)
    assert note.remedy.note == note.text


def test_one_piece_is_not_counted_in_the_plural(true_puzzle):
    one, two = (Note.about(true_puzzle.photos[0], Kind.CUT_OFF, count=count).text for count in (1, 2))
    assert "a piece, which is" in one
    assert "2 pieces, which are" in two


def test_a_note_goes_when_its_cause_goes(no_loose_pieces, true_puzzle):
    kinds = [Kind.HEAP, Kind.ONLY_JOINED, Kind.BLURRED]
    puzzle = replace(no_loose_pieces, advice=tuple(Note.about(no_loose_pieces.photos[0], kind) for kind in kinds))

    def kinds_of(puzzle):
        return [note.kind for note in puzzle.advice]

    assert kinds_of(puzzle) == kinds
    assert kinds_of(replace(puzzle, unread=())) == [Kind.ONLY_JOINED, Kind.BLURRED]
    assert kinds_of(replace(puzzle, pieces=true_puzzle.pieces[:1])) == [Kind.HEAP, Kind.BLURRED]
    assert kinds_of(remove_photo(puzzle, 0)) == []


def test_a_photos_note_follows_it_when_an_earlier_photo_goes(shot_twice):
    puzzle = replace(shot_twice, advice=(Note.about(shot_twice.photos[2], Kind.BLURRED),))
    assert (list(puzzle.photo_notes), list(remove_photo(puzzle, 1).photo_notes)) == ([2], [1])
