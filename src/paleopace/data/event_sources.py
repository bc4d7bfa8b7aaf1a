"""Events from whatever a user has: a name, a file, a table, or events already."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from paleopace.data.event_files import events_from_file, events_from_table
from paleopace.data.events import Events
from paleopace.data.paper_sets import NAMES, PRINTED, paper_events
from paleopace.errors import InputError
from paleopace.files import FilePath

EventSource: TypeAlias = Events | pd.DataFrame | FilePath


def read_events(
    source: EventSource,
    *,
    window: Sequence[float] | None = None,
    dated: str | None = None,
    gaps: Sequence[Sequence[float]] = (),
    tuned: str | bool | None = None,
) -> Events:
    """Events from the name of a built-in set, a file, or a DataFrame.

    The keywords are those of `Events`. They supply what the source does not say, and amend what it
    does: a window can be narrowed, never widened.

    >>> read_events("ML", window=(0, 800))
    <Events ML: 10 midpoints in 0-800 ka>
    """
    given = {"window": window, "dated": dated, "gaps": gaps, "tuned": tuned}
    if isinstance(source, str) and source.lower() in map(str.lower, NAMES):
        source = paper_events(source)
    if isinstance(source, Events):
        return source.amended(window, dated, gaps, tuned)
    if isinstance(source, pd.DataFrame):
        return events_from_table(source, {}, **given)
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"Events are a set's name, a path, a DataFrame or an Events, not {type(source).__name__}."
            " For plain numbers, use Events(age, sigma, window=..., dated=...)."
        )
    if not (path := Path(source).expanduser()).is_file():
        names = ", ".join(name for name in NAMES if not name.endswith(PRINTED))
        raise InputError(f"{str(source)!r} is neither a file nor a built-in event set ({names}).")
    return events_from_file(path, **given)
