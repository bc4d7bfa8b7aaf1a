"""What every analysis returns: a table, a text, a figure and a saved file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Self

import pandas as pd

from paleopace.analyses.sections import Section, as_html, as_text
from paleopace.analyses.study import Study
from paleopace.files import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Readable(ABC):
    """Reads well in a terminal and in a notebook."""

    @abstractmethod
    def sections(self) -> list[Section]: ...

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())


@dataclass(frozen=True, eq=False, repr=False)
class Result(Readable):
    """An analysis of a study. Further fields are tables or plain values, so that it can be saved."""

    study: Study
    version: str = field(default_factory=lambda: version("paleopace"), kw_only=True)

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The numbers, as `--format csv` prints them."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main figure, on new axes unless some are given."""

    @abstractmethod
    def repeat(self, threads: int | None = None) -> Self:
        """Run the analysis again with the same events, models, settings and seed."""

    def save(self, path: FilePath) -> None:
        """Write the result as JSON, which `paleopace.load` reads."""
        from paleopace.storage.results import save

        save(self, path)
