"""Running independent tasks side by side, with results in the tasks' order."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from paleopace.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Wraps a job's results as they arrive, given their number. The command line sets a progress bar.
progress: ContextVar[Callable[[Iterable[Any], int], Iterable[Any]]] = ContextVar(
    "progress", default=lambda results, total: results
)
_thread_count: ContextVar[int | None] = ContextVar("thread_count", default=None)
_worker = threading.local()


def run_tasks(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int | None = None
) -> list[Result]:
    """Do a job's tasks on several threads (by default one per core), reporting progress."""
    if threads is not None and threads < 1:
        raise InputError(f"The number of threads must be at least 1, not {threads}.")
    token = _thread_count.set(threads)
    try:
        return list(progress.get()(ordered_map(work, tasks), len(tasks)))
    finally:
        _thread_count.reset(token)


def ordered_map(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Map in order. The outermost map with several tasks takes the threads."""
    cancelled = getattr(_worker, "cancelled", None)
    threads = min(_thread_count.get() or _cores(), len(tasks))
    if cancelled is not None or threads < 2:
        for task in tasks:
            if cancelled is not None and cancelled.is_set():
                raise CancelledError
            yield work(task)
        return
    cancelled = threading.Event()
    with ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_worker, "cancelled", cancelled)
    ) as pool:
        try:
            yield from pool.map(work, tasks)
        finally:
            cancelled.set()  # after an error or Ctrl-C, running tasks stop at their next block


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
