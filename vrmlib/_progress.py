"""A progress bar that moves with each fit, in whichever process the fit runs.

Each fit adds a record to a temporary file, and a thread of the calling process reads it. A worker
on another machine cannot reach the file, so its task counts only once it has finished.
"""

import math
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

T = TypeVar("T")

_RECORD = np.dtype([("task", np.int64), ("work", np.float64), ("time", np.float64)])
_SECONDS_BETWEEN_UPDATES = 0.5
# Advice is given on a wait this long, once the first fits no longer sway the estimate.
_LONG_WAIT = 120
_SECONDS_BEFORE_ADVICE = 5

_current_task: ContextVar["Task | None"] = ContextVar("current_task", default=None)


@dataclass(frozen=True)
class Task:
    """One part of the work. It can be sent to a worker."""

    number: int
    log: Path | None

    @contextmanager
    def running(self) -> Iterator[None]:
        """Count the fits of this block towards the task."""
        token = _current_task.set(self)
        self.record(work=0)  # The time that a worker takes to start says nothing of the fits.
        try:
            yield
        finally:
            _current_task.reset(token)

    def record(self, work: float) -> None:
        if self.log is not None:
            with suppress(OSError), self.log.open("ab") as file:
                file.write(np.array((self.number, work, time.time()), _RECORD).tobytes())


def count_fit(work: float) -> None:
    """Report a finished fit, with its size in the units of the expected work."""
    if task := _current_task.get():
        task.record(work)


class Progress:
    """How far some tasks have come. The ``expected`` work of each need only be roughly right."""

    def __init__(self, expected: Sequence[float], log: Path | None) -> None:
        self.tasks = [Task(number, log) for number in range(len(expected))]
        self._expected = np.array(expected, dtype=float)
        self._is_finished = np.zeros(len(expected), dtype=bool)
        self._log = log
        self._start = time.time()

    def finish(self, task: Task) -> None:
        task.record(work=0)
        self._is_finished[task.number] = True

    def steps(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, and count what is done with each as the next unfinished task."""
        for item in items:
            yield item
            self.finish(self._next_task())

    def fits(self, items: Iterable[T]) -> Iterator[T]:
        """As `steps`, where each step is one fit."""
        for item in self.steps(items):
            task = self._next_task()
            task.record(work=0)
            yield item
            task.record(self._expected[task.number])

    def _next_task(self) -> Task:
        return self.tasks[int(np.argmin(self._is_finished))]

    def measure(self) -> tuple[int, float, float]:
        """Return the number of fits, the share of the work done, and the seconds left."""
        records = np.fromfile(self._log, _RECORD) if self._log else np.empty(0, _RECORD)
        reported = np.bincount(records["task"], records["work"], minlength=len(self.tasks))
        done = np.where(self._is_finished, self._expected, np.minimum(reported, self._expected))
        if not done.any():
            return 0, 0.0, math.inf
        share = done.sum() / self._expected.sum()
        # The pace is that up to the last news, so that the estimate falls during a long fit.
        start = records["time"].min() if records["work"].any() else self._start
        end = start + (records["time"].max(initial=start) - start) / share
        # Work that is overdue may well take as long again.
        return int(np.count_nonzero(records["work"])), share, abs(end - time.time())


@contextmanager
def track_progress(
    label: str, expected: Sequence[float], *, show: bool, advice: str = ""
) -> Iterator[Progress]:
    """Show the tasks' progress on standard error, and the ``advice`` if the wait will be long."""
    if not show:
        yield Progress(expected, log=None)
        return
    with (
        tempfile.TemporaryDirectory(prefix="vrmlib-", ignore_cleanup_errors=True) as folder,
        tqdm(total=1, desc=label, unit="", bar_format="{l_bar}{bar}| {unit}", leave=False) as bar,
    ):
        log = Path(folder, "fits")
        log.touch()
        progress, has_ended = Progress(expected, log), threading.Event()
        painter = threading.Thread(target=_paint, args=(bar, progress, advice, has_ended))
        painter.start()
        try:
            yield progress
        finally:
            has_ended.set()
            painter.join()


def _paint(bar: tqdm, progress: Progress, advice: str, has_ended: threading.Event) -> None:
    while not has_ended.wait(_SECONDS_BETWEEN_UPDATES):
        n_fits, share, left = progress.measure()
        seconds = bar.format_dict["elapsed"]
        if not share:
            bar.unit = f"starting, {bar.format_interval(seconds)}"
        else:
            bar.n, bar.unit = share, f"{n_fits:,} fits, about {describe_duration(left)} left"
            if advice and left > _LONG_WAIT and seconds > _SECONDS_BEFORE_ADVICE:
                bar.write(f"This will take about {describe_duration(left)}. {advice}", bar.fp)
                advice = ""
        bar.refresh()


def describe_duration(seconds: float) -> str:
    """Return a rough duration in words, in the largest unit of which it has two."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
