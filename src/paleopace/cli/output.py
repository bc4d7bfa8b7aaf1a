"""Printing: results to standard output, and everything else to standard error."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from paleopace.core.errors import ConvergenceWarning, InputError
from paleopace.core.text import printable, to_csv


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def present(
    result: Any,
    as_csv: bool,
    plot: Path | None = None,
    output: Path | None = None,
    table: str = "table",
    all_rows: bool = False,
) -> None:
    """Print a result, and write the files that were asked for."""
    if output:
        result.save(output)
    import pandas as pd

    from paleopace.core.display import Section, as_text

    rows = getattr(result, table, None)
    if not isinstance(rows, pd.DataFrame) or rows.columns.empty:
        raise InputError(f"This result has no table {table!r}.")
    sections = result.all_sections() if as_csv or all_rows else result.sections()
    if as_csv:
        sys.stdout.write(to_csv(rows if table == "table" else result.labelled(rows)))
        note(as_text(Section(s.title, None, s.paragraphs) for s in sections if s.paragraphs))
    elif table == "table":
        print(as_text(sections))
    else:
        print(as_text([*sections, Section.of_numbers(table.capitalize(), rows)]))
    if plot:
        save_plot(result.plot, plot)


def save_plot(draw: Callable[[], Any], path: Path | None) -> None:
    if path:
        from paleopace.plots.style import figure_of, save_figure

        save_figure(figure_of(draw()), path)


@contextmanager
def working() -> Iterator[None]:
    """Say when kernels are being compiled, and print warnings as notes."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                note(
                    "Compiling, which takes up to half a minute. Built-in models need it only once."
                )

        def on_end(self, _: object) -> None:
            pass

    os.environ.setdefault("MPLBACKEND", "agg")
    with event.install_listener("numba:compile", Announcer()), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the printed result says so itself
        warnings.showwarning = lambda message, *_: note(f"Warning: {message}")
        yield
