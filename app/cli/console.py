"""A job's progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from tqdm import tqdm

from app.cli.streams import printable, tell
from pipeline.system.job import Job, Progress

LOG_SECONDS = 10  # between two lines about one stage
BAR_FORMAT = "{desc}: {n} of {total} |{bar:20}|"
NO_BAR_FORMAT = "{desc}"

OnProgress = Callable[[Progress], None]


@contextmanager
def console_job(models: Path | None, quiet: bool) -> Iterator[Job]:
    """A job that shows its progress, and whose threads stop when the block is left."""
    display = _bar if sys.stderr.isatty() else _log
    with nullcontext() if quiet else display() as show:
        job = Job(models=models, on_progress=show)
        try:
            yield job
        finally:
            job.stop.set()


@contextmanager
def _bar() -> Iterator[OnProgress]:
    """For a terminal: one line, which is erased at the end."""
    with tqdm(bar_format=NO_BAR_FORMAT, leave=False, dynamic_ncols=True, miniters=0) as bar:

        def show(progress: Progress) -> None:
            stage = printable(progress.stage)
            bar.total = progress.total
            bar.bar_format = BAR_FORMAT if progress.total else NO_BAR_FORMAT
            if stage != bar.desc or progress.done < bar.n:
                bar.desc = stage
                bar.reset()
            bar.update(progress.done - bar.n)

        yield show


@contextmanager
def _log() -> Iterator[OnProgress]:
    """For a file or a pipe: a line for each stage, and more for a long one."""
    due: dict[str, float] = {}

    def show(progress: Progress) -> None:
        stage, done, total = progress
        if time.monotonic() >= due.get(stage, 0):
            due[stage] = time.monotonic() + LOG_SECONDS
            tell(printable(f"{stage}: {done} of {total}" if done and total else stage))

    yield show
