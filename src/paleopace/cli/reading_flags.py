"""The flags of every command that reads a file."""

from pathlib import Path
from typing import Annotated, Any

from paleopace.cli.flags import Keywords, flag

Tuned = Annotated[
    str | None, flag("Events", "Whether the ages are orbitally tuned.", metavar="yes|no|unknown")
]
ControlPoints = Annotated[
    str | None,
    flag(
        "Age errors",
        "The sediment model's dated points in ka, such as 10:0,780:3.4; or huybers, for his.",
        metavar="AGE:ERROR,...",
    ),
]
Ensemble = Annotated[
    Path | None,
    flag("Age errors", "Fit the errors and their correlation to this ensemble.", metavar="FILE"),
]


def _reading_flag(text: str, metavar: str) -> Any:
    return flag("Reading a file", text, metavar=metavar)


def reading_flags(
    age: Annotated[
        str | None, _reading_flag("The ages: a name, or a number counted from 1.", "COLUMN")
    ] = None,
    age_unit: Annotated[str | None, _reading_flag("The unit of the ages.", "yr|ka|Ma")] = None,
    error_column: Annotated[str | None, _reading_flag("The age errors.", "COLUMN")] = None,
    sigma: Annotated[float | None, _reading_flag("One age error for all.", "KYR")] = None,
    sigma_level: Annotated[
        int | None, _reading_flag("Whether the errors are 1 or 2 sigma.", "1|2")
    ] = None,
    sheet: Annotated[str | None, _reading_flag("Which sheet or table.", "NAME|N")] = None,
    rows: Annotated[
        str | None, _reading_flag("Only the rows of one core or species.", "COLUMN=LABEL|all")
    ] = None,
    decimal: Annotated[str | None, _reading_flag("The decimal mark.", "point|comma")] = None,
    missing: Annotated[
        str | None, _reading_flag("What else marks a missing value.", "TEXT")
    ] = None,
) -> Keywords:
    return locals()


def record_flags(
    value: Annotated[str | None, _reading_flag("The proxy's values.", "COLUMN")] = None,
    depth: Annotated[str | None, _reading_flag("The depths, for an ensemble.", "COLUMN")] = None,
    stray_ages: Annotated[
        str | None, _reading_flag("What to do with ages far out of sequence.", "drop|keep")
    ] = None,
    window: Annotated[
        tuple[float, float] | None, _reading_flag("Use only this span, in ka.", "YOUNG OLD")
    ] = None,
    max_gap: Annotated[
        float | None, _reading_flag("Samples further apart have a gap. Default: 10.", "KYR")
    ] = None,
) -> Keywords:
    return locals()
