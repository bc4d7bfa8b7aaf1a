"""Printing for records and detections."""

from abc import ABC, abstractmethod

from paleopace.analyses.sections import Section, as_html, as_text


class Described(ABC):
    """Reads well in a terminal and in a notebook."""

    @abstractmethod
    def sections(self) -> list[Section]: ...

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())
