"""The migration from format 2, which kept each note as a sentence."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from pipeline.notes import Kind, Note, PictureChange
from pipeline.project.stored import StoredHints, StoredNote, StoredPhoto

ACTED_ON = {  # as they were worded then. A later solve looks for these; any other note is only shown
    Kind.HEAP: "Some pieces in {} could not be read, as happens in a heap. Spread these out and take the photo again.",
    Kind.TAKEN_AS_PICTURE: "{} shows the finished picture, so it was taken as the box picture.",
}


class Remedy2(Struct):
    note: str
    verb: str
    hints: StoredHints
    picture: PictureChange


class Sentences(Struct):
    """The fields that format 3 has replaced with `advice`."""

    notes: tuple[str, ...]
    photo_notes: dict[int, tuple[str, ...]]  # by the photo's index
    remedies: list[Remedy2] = []


def upgrade_notes(old: Sentences, photos: Sequence[StoredPhoto]) -> list[StoredNote]:
    about = [(sentence, photo) for index, photo in enumerate(photos) for sentence in old.photo_notes.get(index, ())]
    others = Counter(old.notes) - Counter(sentence for sentence, _ in about)
    remedies = {remedy.note: remedy for remedy in old.remedies}
    notes = [(sentence, _about_photo(sentence, photo)) for sentence, photo in about]
    notes += [(sentence, _about_solve(sentence, remedies.get(sentence))) for sentence in others.elements()]
    place = {sentence: index for index, sentence in enumerate(old.notes)}
    return [note for _, note in sorted(notes, key=lambda each: place.get(each[0], 0))]


def _about_photo(sentence: str, photo: StoredPhoto) -> StoredNote:
    for kind, template in ACTED_ON.items():
        if template.format(photo.name) == sentence:
            return StoredNote.of(Note(kind, {"photo": photo.name}, photo.id))
    return StoredNote(Kind.SENTENCE.name, {"sentence": sentence}, photo.id)


def _about_solve(sentence: str, remedy: Remedy2 | None) -> StoredNote:
    if remedy is None:
        return StoredNote(Kind.SENTENCE.name, {"sentence": sentence})
    values: dict[str, int | str] = {"sentence": sentence, "verb": remedy.verb}
    return StoredNote(Kind.SENTENCE.name, values, None, remedy.hints, remedy.picture)
