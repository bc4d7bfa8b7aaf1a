"""The time left that a long command shows."""

from numba.core import event

from paleopace.core import progress
from paleopace.core.parallel import run_tasks
from paleopace.core.spelling import spelled_as_flags


def test_the_time_left_leaves_out_that_of_compiling(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])

    def work(_):
        clock[0] += 10
        with event.trigger_event("numba:compile"):
            clock[0] += 30
            with event.trigger_event("numba:compile"):
                clock[0] += 30
            progress.report(0.25)  # as another thread may
        clock[0] += 30
        progress.report(0.8)

    with spelled_as_flags():
        run_tasks(work, [0], threads=1)
    assert capsys.readouterr().err.splitlines() == [
        "Sampling: 25% done, about 30 s left",
        "Sampling: 80% done, about 10 s left",
    ]
