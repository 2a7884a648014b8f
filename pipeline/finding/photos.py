"""Reading many photos. Whole photos share the cores better than the pieces of one do."""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from pipeline import lazy
from pipeline.core.table import Photo
from pipeline.finding.advice import card_notes, photo_advice
from pipeline.images import decode
from pipeline.notes import Note
from pipeline.piece import Piece
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel, thread_pool, useful_threads

if TYPE_CHECKING:
    from pipeline.finding.outlines import Traced
    from pipeline.finding.table import Found

LOADING = "Loading the models"
FINDING = "Finding pieces"
PIXELS_AT_ONCE = 120_000_000  # in the photos that are read side by side
REPORT_SECONDS = 0.1


class Reading(NamedTuple):
    found: "Found"
    pieces: list[Piece]  # with no number and no photo yet
    notes: tuple[Note, ...]


def read_photos(
    photos: Sequence[Photo], job: Job, glimpse: Callable[[list[Piece]], None] | None
) -> Generator[Reading, None, None]:
    """In order. `glimpse` is now and then given the clear pieces of the next one, on this thread.

    Close it when leaving early: that stops the threads.
    """
    threads = useful_threads()
    largest = max((math.prod(photo.size) for photo in photos), default=0)
    at_once = threads if len(photos) >= threads and threads * largest <= PIXELS_AT_ONCE else 1
    loaded = Event()
    own_job = Job(job.models)

    def start(photo: Photo) -> tuple[Callable[[], Reading], SimpleQueue[list[Piece] | None]]:
        glimpses = SimpleQueue[list[Piece] | None]()
        future = pool.submit(_read, photo, loaded, own_job, glimpses.put if glimpse else None)
        future.add_done_callback(lambda _: glimpses.put(None))
        return future.result, glimpses

    job.report(LOADING)
    with ExitStack() as outermost, thread_pool(at_once) as pool, ExitStack() as ending:
        ending.callback(loaded.set)
        ending.callback(own_job.stop.set)
        waiting = map(start, photos)
        started = deque(islice(waiting, 2 * at_once))  # the first are decoded while the networks load
        one_core_each = lazy.one_core_each  # loads torch, in a step of its own so that Cancel is soon heard
        job.report(LOADING)
        networks = lazy.networks
        job.report(LOADING)
        networks(job)
        if at_once > 1:
            outermost.enter_context(one_core_each())
        loaded.set()
        for done in range(len(photos)):
            result, glimpses = started.popleft()
            _follow(glimpses, glimpse, partial(job.report, FINDING, done, len(photos)))
            started.extend(islice(waiting, 1))
            yield result()


def count_loose_pieces(photo: Photo, job: Job) -> int:
    return len(lazy.read_table(decode(photo), job, lambda: job.report(FINDING)).pieces)


def _follow(
    glimpses: SimpleQueue[list[Piece] | None], glimpse: Callable[[list[Piece]], None] | None, report: Callable[[], None]
) -> None:
    """Until a photo is read, which None says."""
    while True:
        report()
        with suppress(Empty):
            if (pieces := glimpses.get(timeout=REPORT_SECONDS)) is None:
                return
            if glimpse:
                glimpse(pieces)


def _read(photo: Photo, loaded: Event, job: Job, glimpse: Callable[[list[Piece]], None] | None) -> Reading:
    job.check()
    pixels = decode(photo)
    loaded.wait()
    job.check()

    def as_piece(traced: "Traced") -> Piece:
        return traced.as_piece(pixels, 0, 0)

    glimpsed = cache(as_piece)
    found = lazy.read_table(pixels, job, job.check, glimpse and (lambda so_far: glimpse(list(map(glimpsed, so_far)))))
    pieces = in_parallel(as_piece, found.pieces, lambda _: job.check())
    return Reading(found, pieces, (*photo_advice(photo, pieces), *card_notes(photo, found)))
