"""When the next termination and the next glacial inception come, by each model and by all."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd

from paleopace.analyses.forecast_dates import dates_table
from paleopace.analyses.forecast_figure import draw_forecast
from paleopace.analyses.forecast_input import AVERAGE, HORIZON_KYR, Task, plan_forecast
from paleopace.analyses.forecast_scores import (
    FAN,
    date_score,
    dates_that_came,
    median_and_interval,
    peaks,
)
from paleopace.analyses.forecast_tables import DATES, forecast_tables, left_out
from paleopace.analyses.planning import EventSources, StudyOptions
from paleopace.analyses.result import Result, has_rows_of
from paleopace.core.arrays import Floats
from paleopace.core.display import Section
from paleopace.core.errors import InputError
from paleopace.core.keywords import public
from paleopace.core.spelling import option
from paleopace.likelihoods.base import Data
from paleopace.sentences import forecast as words
from paleopace.sentences import repeats


@public
def forecast(
    events: EventSources,
    *,
    from_age: float = 0,
    threads: int | None = None,
    **options: Unpack[StudyOptions],
) -> "Forecast":
    """The next termination, the next glacial inception and the ice to come, without human CO2.

    Each model's posterior draws run on for 250 kyr, with their fitted past unchanged, and its
    likelihood turns them into the events or the record that would follow. The models are averaged:

        p(future | data) = sum over models of Z p(future | data, model) / sum of Z

    Parameters
    ----------
    events
        One set of events or one record, as for `compare`, whose other keywords work too.
    from_age
        Start from this age in ka, not from the present. Only the data at or before it are fitted,
        and the forecast is scored against the rest of the window.
    threads
        As for `compare`.

    Returns
    -------
    Forecast
        Its `table` has a row for each model, then one for their average. The dates are in kyr after
        the start: `next_termination_kyr` is the median, and `q05` and `q95` are its 5% and 95%
        points. A point beyond the 250 kyr is infinite.

    Warns
    -----
    ConvergenceWarning
        If an evidence did not reach the precision.

    Examples
    --------
    >>> list(forecast("CAVES", models="Tilt/100kyr").table.model)
    ['Tilt/100kyr', 'average']
    """
    return Forecast.of(plan_forecast(events, options, from_age), threads).checked()


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Result):
    """The futures of some models, and of their average by evidence. `forecast` makes one.

    Attributes
    ----------
    from_age
        The age in ka from which the dates are counted.
    cells
        Each fitted model's row of `compare`.
    draws
        For each `model` and `date`, "termination" or "inception": draws of equal weight, in `kyr`.
        One that is `censored` has no such date within the horizon, and holds the horizon.
    fan
        For each `model` and `age_ka` after the data, which is negative in the future: the ice
        volume's `q05`, `q25`, `median`, `q75` and `q95`. It is in a record's own units, with its
        noise. From events, it is in standard deviations of each run's past. It has no rows if
        no model has an ice volume.
    past
        The same for the average over the fitted window, without noise; from events, over its
        youngest 1,000 kyr.
    cannot_run
        The models that were not fitted, each with the `reason`. `left_out` has them too.
    came, followed_kyr, ice_scores
        For a forecast from a past age: the younger samples or events, how far they reach without a
        gap, and the rows of `scores` for a record's values.

    Examples
    --------
    >>> forecast("CAVES", models="Tilt/100kyr", from_age=200).outcome["termination"]
    71.1
    """

    analysis = "forecast"
    from_age: float
    cannot_run: pd.DataFrame
    came: pd.DataFrame
    followed_kyr: float
    cells: pd.DataFrame
    draws: pd.DataFrame
    fan: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["model", "age_ka", *FAN])
    )
    past: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["age_ka", *FAN]))
    ice_scores: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, task: Task, threads: int | None = None) -> Self:
        """Run a planned forecast."""
        return cls(*task, **forecast_tables(task, threads))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The models from most to least `weight`, then their average.

        After the termination's columns comes `no_termination`, the probability of none within the
        horizon, and then the same four for the inception, which are NaN without an ice volume.
        `dated` says which part of the termination is meant.
        """
        table = dates_table(self.cells, self._dates)
        dated = "midpoint" if self._data.is_record else self._data.dated
        return self.labelled(table.assign(from_ka=self.from_age, dated=dated))

    @property
    def peaks(self) -> dict[str, list[tuple[float, float]]]:
        """For each of the average's dates, the kyr and the probability of its separate peaks."""
        return {date: peaks(kyr) for (model, date), kyr in self._dates.items() if model == AVERAGE}

    @property
    def left_out(self) -> pd.DataFrame:
        """Each `model` that gives no forecast, and the `reason`."""
        return left_out(self.cannot_run, self.cells)

    @cached_property
    def outcome(self) -> dict[str, float]:
        """The dates that came, in kyr after the start, and infinite if none did in `followed_kyr`."""
        if not self.followed_kyr:
            return {}
        dates = dates_that_came(self._data, self.came, self.from_age)
        return {k: round(x, 2) if x <= self.followed_kyr else math.inf for k, x in dates.items()}

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For each `model` and `quantity`: its `crps`, the median's `error`, and whether it `held`.

        For a date these are in kyr, and `held` is 1 if the `observed` one lay in the 90% interval.
        For "ice" they are means over the bins, in the record's units, and the error has no sign.
        """
        if not self.followed_kyr:
            raise InputError(
                f"Only a forecast with data after its start has scores: see {option('from_age')}."
            )
        rows = [
            {"model": model, "quantity": date, "observed": observed}
            | date_score(self._dates[model, date], observed, self.followed_kyr)
            for date, observed in self.outcome.items()
            for model in self.table["model"]
        ]
        return pd.DataFrame(rows + self.ice_scores.assign(quantity="ice").to_dict("records"))

    @property
    def evidences(self) -> pd.DataFrame:
        """The rows of `cells`."""
        return self.cells

    def plot(self, ax: Any = None) -> Any:
        """Draw the average's past and its fan, above the two dates, and return the three axes."""
        return draw_forecast(
            self.study, self.table, self.past, self.fan, self.draws, self.came, self.outcome, ax
        )

    def sections(self) -> list[Section]:
        """The forecast in words, the leading models' dates, any scores, and the definitions."""
        return self._sections(all_rows=False)

    def all_sections(self) -> list[Section]:
        """The same, with every model's row."""
        return self._sections(all_rows=True)

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        return has_rows_of(self.study.cases, self.cells) and all(
            (model, DATES[0]) in self._dates for model in self.table["model"]
        )

    def disagreement(self, again: Self) -> str:
        """How a repeat differs from this result beyond the errors, in words; or nothing."""
        of_evidences = super().disagreement(again)
        if of_evidences:
            return of_evidences
        # A median can jump between two peaks. It stays between the repeat's 35% and 65% points.
        for date in (each for each in DATES if (AVERAGE, each) in again._dates):
            old, new = (
                median_and_interval(each._dates[AVERAGE, date])[0] for each in (self, again)
            )
            low, high = np.quantile(again._dates[AVERAGE, date], (0.35, 0.65), method="nearest")
            if not low <= old <= high:
                return repeats.other_median(f"the next {date}", old, new)
        return ""

    def _run_again(self, threads: int | None) -> Self:
        task = Task(self.study, self.from_age, self.cannot_run, self.came, self.followed_kyr)
        return self.of(task, threads)

    def _sections(self, all_rows: bool) -> list[Section]:
        shown = self.table if all_rows else words.leading_rows(self.study, self.table)
        sections = [
            words.summary_section(self.study, self.table, self.cells, self.peaks, HORIZON_KYR),
            words.models_section(self.study, self.table, shown, self.left_out, HORIZON_KYR),
        ]
        if self.followed_kyr:
            scores = self.scores[self.scores["model"].isin(shown["model"])]
            sections.append(words.scores_section(scores, self.from_age, self.followed_kyr))
        elif self.from_age:
            sections.append(words.UNSCORED)
        return [*sections, words.definitions_section(self._data, has_ice=not self.fan.empty)]

    @property
    def _data(self) -> Data:
        return self.study.cases[0].events

    @cached_property
    def _dates(self) -> dict[Any, Floats]:
        """The draws by model and date, with the censored ones infinite."""
        kyr = self.draws["kyr"].mask(self.draws["censored"], math.inf)
        groups = kyr.groupby([self.draws["model"], self.draws["date"]])
        return {key: values.to_numpy() for key, values in groups}
