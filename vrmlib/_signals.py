"""Lets long work stop cleanly, and leave no worker behind."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from types import FrameType

import psutil

# Ctrl-C, kill, and a closed terminal. Windows lacks the last.
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_SECONDS_BETWEEN_LOOKS = 0.5


def signals_as_interrupts() -> contextlib.AbstractContextManager[None]:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt, so that the clean-up runs."""
    return _handling_stop_signals(signal.default_int_handler)


@contextlib.contextmanager
def signals_deferred() -> Iterator[None]:
    """Hold back Ctrl-C, SIGTERM and SIGHUP until the block ends."""
    received: list[int] = []
    with _handling_stop_signals(lambda number, frame: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextlib.contextmanager
def _handling_stop_signals(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    previous = {}
    try:
        for number in _STOP_SIGNALS:
            # Work under nohup must outlive its terminal.
            if signal.getsignal(number) != signal.SIG_IGN:
                previous[number] = signal.signal(number, handler)
        yield
    finally:
        for number, old_handler in previous.items():
            signal.signal(number, old_handler)


@cache
def end_with_parent(pid: int) -> None:
    """If this process is a worker that ``pid`` started, make it exit when that one has ended.

    A library may not take over its caller's signals, so its workers must notice for themselves.
    """

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            caller = psutil.Process(pid)
            while caller.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    parent = multiprocessing.parent_process()
    if parent is not None and parent.pid == pid:
        threading.Thread(target=watch, daemon=True).start()
