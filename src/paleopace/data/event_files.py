"""Event lists from a plain `age_ka,sigma_kyr` table, with details in `# key: value` lines."""

import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from paleopace.data.events import Events
from paleopace.errors import InputError

COLUMNS = ("age_ka", "sigma_kyr")


def events_from_file(path: Path, **given: Any) -> Events:
    text = path.read_text("utf-8-sig", errors="replace")
    header: dict[str, Any] = {"name": path.stem, "source": path.name, "gaps": []}
    for key, value in re.findall(r"(?im)^#\s*(window|gap|dated|tuned)\s*:(.*)", text):
        if key.lower() == "gap":
            header["gaps"].append(value.split())
        else:
            header[key.lower()] = value.split() if key.lower() == "window" else value.strip()
    try:
        table = pd.read_csv(io.StringIO(text), comment="#", index_col=False)
    except ValueError as error:
        raise InputError(f"Cannot read {path.name} as a table: {str(error).strip()}.") from error
    return events_from_table(table, header, **given)


def events_from_table(table: pd.DataFrame, header: dict[str, Any], **given: Any) -> Events:
    """What the user gives fills in what the header lacks, and then amends it."""
    table = table.rename(columns=lambda name: str(name).strip().lower())
    if not set(COLUMNS) <= set(table):
        raise InputError(f"An event table needs the columns {' and '.join(COLUMNS)}.")
    stated = {key: value for key, value in given.items() if value is not None}
    return Events(table["age_ka"], table["sigma_kyr"], **(stated | header)).amended(**given)
