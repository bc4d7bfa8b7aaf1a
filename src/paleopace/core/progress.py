"""How far a long job has got, and the time left."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from numba.core import event

from paleopace.core.spelling import on_command_line

FIRST_AFTER = 3.0  # seconds; a quicker job shows nothing
REDRAWN_EVERY, LOGGED_EVERY = 0.5, 20.0
LEAST_SHARE = 0.02  # before this, too little is done to tell the time left
WIDTH = 50

_of_this_task: ContextVar[Callable[[float], None] | None] = ContextVar("progress", default=None)


def report(share: float) -> None:
    """Say what share of the present task is done. It may fall, if the task turns out to be longer."""
    listener = _of_this_task.get()
    if listener:
        listener(min(share, 0.95))


class _WorkClock(event.Listener):  # type: ignore[misc]
    """The seconds since a job began, without those of compiling, which will not be spent again."""

    def __init__(self) -> None:
        self._start = self._stopped_at = time.monotonic()
        self._compiling = 0  # functions, each called by the one before

    def on_start(self, _: object) -> None:
        if not self._compiling:
            self._stopped_at = time.monotonic()
        self._compiling += 1

    def on_end(self, _: object) -> None:
        if self._compiling == 1:
            self._start += time.monotonic() - self._stopped_at
        self._compiling = max(self._compiling - 1, 0)

    @property
    def seconds(self) -> float:
        return (self._stopped_at if self._compiling else time.monotonic()) - self._start


class Progress:
    """One job's line on standard error.

    It is redrawn in a terminal or a notebook. Elsewhere, only a command writes it, now and then.
    """

    def __init__(self, tasks: int) -> None:
        self._tasks, self._finished, self._lock = tasks, 0, threading.Lock()
        self._running: dict[object, float] = {}
        self._redrawn = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._shown = self._redrawn or on_command_line()
        self._clock, self._next, self._drawn = _WorkClock(), time.monotonic() + FIRST_AFTER, False
        event.register("numba:compile", self._clock)

    @contextmanager
    def task(self) -> Iterator[None]:
        """Within this block, `report` is of one of the job's tasks."""
        key = object()
        token = _of_this_task.set(partial(self._update, key))
        try:
            yield
        finally:
            _of_this_task.reset(token)
        self.finish_one(key)

    def finish_one(self, key: object = None) -> None:
        with self._lock:
            self._running.pop(key, None)
            self._finished += 1
            self._draw()

    def close(self) -> None:
        event.unregister("numba:compile", self._clock)
        if self._drawn and self._redrawn:
            print("\r" + " " * WIDTH, end="\r", file=sys.stderr, flush=True)

    def _update(self, key: object, share: float) -> None:
        with self._lock:
            self._running[key] = share
            self._draw()

    def _draw(self) -> None:
        now, share = time.monotonic(), (self._finished + sum(self._running.values())) / self._tasks
        if not (self._shown and now >= self._next and LEAST_SHARE <= share < 1):
            return
        left = self._clock.seconds * (1 - share) / share
        line = f"Sampling: {share:.0%} done, about {_duration(left)} left"
        self._next, self._drawn = now + (REDRAWN_EVERY if self._redrawn else LOGGED_EVERY), True
        text = f"\r{line:{WIDTH}}" if self._redrawn else f"{line}\n"
        print(text, end="", file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
