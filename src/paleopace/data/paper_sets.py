"""The eleven event sets of Feng & Bailer-Jones (2015), Table 1."""

import csv
from functools import cache
from importlib.resources import files

from paleopace.data.events import Events
from paleopace.errors import choose

STACKS = ("HA", "HB", "HP", "LR04", "LRH")
MAJOR = ("DD", "MS", "ML")
HYBRIDS = ("HADD", "HAMS", "HAML")
PRINTED = "-printed"
NAMES = tuple(name + form for form in ("", PRINTED) for name in STACKS + MAJOR + HYBRIDS)
_ORBITALLY_TUNED = {"LR04", "MS", "ML", "HAMS", "HAML"}
_LATE_PLEISTOCENE_START = 1000


@cache
def paper_events(name: str) -> Events:
    """One of the paper's sets: corrected (``"ML"``) or as printed (``"ML-printed"``)."""
    name = choose(name, NAMES, "event set")
    base = name.removesuffix(PRINTED)
    printed = base != name
    if base in HYBRIDS:
        early = [event for event in _listed("HA", printed) if event[0] > _LATE_PLEISTOCENE_START]
        listed = _listed(base.removeprefix("HA"), printed) + early
    else:
        listed = _listed(base, printed)
    age, sigma = zip(*listed, strict=True)
    return Events(
        age,
        sigma,
        window=(0, _LATE_PLEISTOCENE_START if base in MAJOR else 2000),
        dated="midpoint",
        tuned=base in _ORBITALLY_TUNED,
        name=name,
        source="Feng & Bailer-Jones (2015), Quat. Sci. Rev. 122, 166, Table 1, "
        + ("as printed, with its repeated rows" if printed else "corrected for misprints"),
        allow_repeats=printed,
    )


def _listed(name: str, printed: bool) -> list[tuple[float, float]]:
    table = files(__package__).joinpath("tables/terminations.csv").read_text("utf-8")
    prefix = "printed_" if printed else ""
    return [
        (float(row[f"{prefix}age_ka"]), float(row[f"{prefix}sigma_kyr"]))
        for row in csv.DictReader(table.splitlines())
        if row["set"] == name
    ]
