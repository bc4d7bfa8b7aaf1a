"""What every analysis returns: tables, a text, a figure and a saved file."""

import inspect
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from paleopace import __version__
from paleopace.core.display import Readable
from paleopace.core.errors import ConvergenceWarning, RepeatWarning
from paleopace.core.files import FilePath
from paleopace.inference.study import CASE_COLUMNS, Case, Study
from paleopace.sentences import repeats
from paleopace.sentences.phrases import convergence_notes
from paleopace.storage.results import Saved, write_result

DISAGREEMENT = 5  # combined Monte Carlo errors


@dataclass(frozen=True, eq=False, repr=False)
class Result(Readable):
    """What an analysis returns. Printing it gives its tables and what they mean.

    Attributes
    ----------
    study
        The events, models, likelihood and settings that fix it.
    version
        That of the package which computed it.
    stored
        For a loaded result, any tables that only the release which saved it makes. They are
        attributes too.

    Examples
    --------
    >>> import paleopace as pp
    >>> pp.compare("DD", models="PT/100kyr").likelihood
    'paired'
    """

    analysis: ClassVar[str]
    study: Study
    version: str = field(default=__version__, kw_only=True)
    stored: Mapping[str, pd.DataFrame] = field(default_factory=dict, kw_only=True)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            stored = vars(self).get("stored", {})
            return stored[name] if name in stored else object.__getattribute__(self, name)

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The main table, as the command line prints it in CSV."""

    @property
    def likelihood(self) -> str | None:
        """The likelihood's name: "paired", "paper" or "record". The phase test has none."""
        return None if self.study.likelihood is None else self.study.likelihood.name

    @property
    @abstractmethod
    def evidences(self) -> pd.DataFrame:
        """Every evidence behind it, with at least `log10_bf`, `error` and `converged`."""

    @abstractmethod
    def plot(self, ax: Any = None) -> Any:
        """Draw the main figure on new axes, or on those given, and return them.

        A figure of several panels takes and returns an array of axes.
        """

    def repeat(self, threads: int | None = None) -> Self:
        """Run the analysis again with the same events, models, likelihood, settings and seed.

        It gives a `RepeatWarning` if the new values disagree with these beyond their errors.
        `threads` is as for `compare`.
        """
        again = self._run_again(threads)
        disagreement = self.disagreement(again)
        if disagreement:
            warnings.warn(disagreement, RepeatWarning, stacklevel=2)
        return again.checked()

    def save(self, path: FilePath) -> None:
        """Write the result as JSON, which `paleopace.load` reads."""
        common = {each.name for each in fields(Result)}
        own = {
            each.name: getattr(self, each.name) for each in fields(self) if each.name not in common
        }
        write_result(Saved(self.analysis, self.version, self.study, own | dict(self.stored)), path)

    def checked(self) -> Self:
        """This result, after a `ConvergenceWarning` if any of its evidences did not converge."""
        warn_if_unconverged(self.evidences)
        return self

    @abstractmethod
    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""

    @abstractmethod
    def _run_again(self, threads: int | None) -> Self: ...

    def disagreement(self, again: Self) -> str:
        """How a repeat differs from this result beyond the errors, in words; or nothing."""
        old, new = self.evidences.reset_index(drop=True), again.evidences.reset_index(drop=True)
        if len(old) != len(new):
            return repeats.other_count(len(old), len(new))
        change = (new["log10_bf"] - old["log10_bf"]).abs()
        far = change[change > DISAGREEMENT * np.hypot(old["error"], new["error"]) + 1e-4]
        if far.empty:
            return ""
        row = far.idxmax()
        worst = repeats.change(old["model"][row], old["log10_bf"][row], new["log10_bf"][row])
        return repeats.other_evidences(len(far), len(old), DISAGREEMENT, worst)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """One of its tables, with columns that name the likelihood and any unusual solution."""
        if self.likelihood and "likelihood" not in table:
            table = table.assign(likelihood=self.likelihood)
        return (
            table.assign(solution=" ".join(self.study.solutions)) if self.study.solutions else table
        )


def has_rows_of(cases: Iterable[Case], cells: pd.DataFrame) -> bool:
    """Whether a table of evidences has exactly these cases' rows, in order."""
    wanted = [
        [*case.key.values(), each.name, len(case.events)]
        for case in cases
        for each in case.candidates
    ]
    if cells.empty:
        return not wanted
    return cells[[*CASE_COLUMNS, "model", "observed"]].to_numpy().tolist() == wanted


def warn_if_unconverged(evidences: pd.DataFrame) -> None:
    notes = convergence_notes(evidences)
    if notes:
        warnings.warn(" ".join(notes), ConvergenceWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """How far up the stack the user's own code is."""
    package, frame, level = str(Path(__file__).parents[1]), inspect.currentframe(), 0
    while frame and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    return level
