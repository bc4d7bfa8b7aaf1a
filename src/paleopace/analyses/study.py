"""What an analysis is run on: event sets, the models for each, and settings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from paleopace.data.event_sources import EventSource, read_events
from paleopace.data.events import Events
from paleopace.errors import InputError
from paleopace.forcing.orbit import DEFAULT_SOLUTION
from paleopace.forcing.series import Forcing
from paleopace.inference.evidence import Evidence, estimate
from paleopace.inference.settings import Settings
from paleopace.models.catalogue import Several, select_models
from paleopace.models.grid import Grid
from paleopace.models.model import Model
from paleopace.models.overrides import Overrides, apply_overrides
from paleopace.parallel import run_tasks

EventSources: TypeAlias = EventSource | Sequence[EventSource]
CASE_COLUMNS = ["events", "young_ka", "old_ka"]


@dataclass(frozen=True)
class Case:
    """One set of events, and the models to score on it."""

    events: Events
    models: tuple[Model, ...]

    @property
    def key(self) -> dict[str, Any]:
        """The columns that tell this case's rows from others in a table."""
        return dict(zip(CASE_COLUMNS, (self.events.name, *self.events.window), strict=True))

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        name, young, old = self.key.values()
        return table[
            (table["events"] == name) & (table["young_ka"] == young) & (table["old_ka"] == old)
        ]


@dataclass(frozen=True)
class Study:
    """Everything that fixes a result."""

    cases: tuple[Case, ...]
    settings: Settings

    def cells(self) -> Iterator[tuple[Case, Model]]:
        return ((case, model) for case in self.cases for model in case.models)

    @property
    def sources(self) -> list[str]:
        """Where the events and the forcings came from."""
        of_events = [case.events.source for case in self.cases]
        of_models = [source for _, model in self.cells() for source in model.sources]
        return [source for source in dict.fromkeys(of_events + of_models) if source]


def plan(
    events: EventSources,
    *,
    models: Several[Model] = None,
    forcings: Several[Forcing] = None,
    thresholds: Several[str] = None,
    priors: Overrides | None = None,
    solution: str = DEFAULT_SOLUTION,
    extra_forcings: Sequence[Forcing] = (),
    **options: Any,
) -> Study:
    """Turn a user's arguments into a study. `options` are those of Settings and read_events."""
    settings = Settings(
        **{f.name: options.pop(f.name) for f in fields(Settings) if f.name in options}
    )
    sources = events if isinstance(events, list | tuple) else [events]
    if not sources:
        raise InputError("No events were given.")
    sets = _named_apart([read_events(source, **options) for source in sources])
    windows = list(dict.fromkeys(events.window for events in sets))
    groups = [
        select_models(window, models, forcings, thresholds, solution, extra_forcings)
        for window in windows
    ]
    by_window = dict(zip(windows, apply_overrides(groups, priors or {}), strict=True))
    for window, group in by_window.items():
        for model in group:
            model.simulator(Grid(window, settings.step))  # refuse what cannot run before any does
    return Study(tuple(Case(events, tuple(by_window[events.window])) for events in sets), settings)


def evidences(study: Study, threads: int | None) -> pd.DataFrame:
    """One row for each model on each event set, in the study's order."""
    cells = list(study.cells())
    tasks = [(model, case.events) for case, model in cells]
    results = run_tasks(partial(_estimate, study.settings), tasks, threads)
    return pd.DataFrame(
        {
            **case.key,
            "model": model.name,
            "log10_bf": evidence.log10_bf,
            "error": evidence.error,
            "converged": evidence.converged,
            "predicted": evidence.predicted,
            "observed": len(case.events),
            "forced": model.forced,
            "changed": model.changes,
            "draws": evidence.draws,
        }
        for (case, model), evidence in zip(cells, results, strict=True)
    )


def _estimate(settings: Settings, task: tuple[Model, Events]) -> Evidence:
    return estimate(*task, settings)


def _named_apart(sets: list[Events]) -> list[Events]:
    """Number the sets that share a name and a window."""
    seen: Counter[object] = Counter()
    renamed = []
    for events in sets:
        name = events.name
        while seen[name, events.window]:
            seen[events.name, events.window] += 1
            name = f"{events.name} ({seen[events.name, events.window]})"
        seen[name, events.window] += 1
        renamed.append(events if name == events.name else replace(events, name=name))
    return renamed
