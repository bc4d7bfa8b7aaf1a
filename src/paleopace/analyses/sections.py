"""A result in words and small tables, for a terminal, a notebook or a report."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from paleopace.text import printable

LINE_WIDTH = 96


@dataclass(frozen=True, eq=False)
class Section:
    """A title, a table whose cells are ready to print, and paragraphs below it."""

    title: str
    table: pd.DataFrame | None = None
    paragraphs: Sequence[str] = ()


def as_text(sections: Iterable[Section]) -> str:
    blocks = []
    for section in sections:
        lines = [section.title] + ([] if section.table is None else _aligned(section.table))
        for paragraph in section.paragraphs:
            lines += textwrap.wrap(
                paragraph,
                LINE_WIDTH,
                initial_indent="- ",
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
        blocks.append("\n".join(lines))
    return printable("\n\n".join(blocks))


def as_html(sections: Iterable[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(f"<h3>{escape(section.title)}</h3>")
        if section.table is not None:
            table = section.table.to_html(index=False, border=0, escape=True)
            parts.append(f'<div style="overflow-x: auto">{table}</div>')
        parts += [f"<p>{escape(paragraph)}</p>" for paragraph in section.paragraphs]
    # These classes stop a notebook from reading text between dollar signs as mathematics.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"


def with_error(row: "pd.Series") -> str:
    """A value and its Monte Carlo error, with a question mark if it did not converge."""
    mark = "" if row["converged"] else "? "
    return f"{mark}{row['log10_bf']:.3f} +- {max(row['error'], 0.001):.3f}"


def factor(log10: float) -> str:
    """A ratio from its logarithm, to two figures.

    >>> factor(2.446), factor(0.76), factor(7.2)
    ('280', '5.8', '10^7.2')
    """
    return f"{float(f'{10**log10:.2g}'):,g}" if log10 < 5 else f"10^{log10:.1f}"


def _aligned(table: pd.DataFrame) -> list[str]:
    rows = [[str(cell) for cell in row] for row in (table.columns, *table.to_numpy())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    ]
