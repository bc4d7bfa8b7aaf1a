"""Every analysis of one set of events or one record, on a page to send to a co-author."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd

from paleopace.analyses.orbital_series import orbit_for_figure
from paleopace.analyses.planning import EventSources, StudyOptions, check_repeats, plan
from paleopace.analyses.result import warn_if_unconverged
from paleopace.analyses.tuned_calibration import RECORD_SURROGATES
from paleopace.analyses.variants import RECORD_VARIANTS, VARIANTS
from paleopace.core.display import Readable, Section
from paleopace.core.errors import InputError
from paleopace.core.files import FilePath, replacing, writable_path
from paleopace.core.keywords import public
from paleopace.detection.detection import Detection
from paleopace.forcing.orbit import DEFAULT_SOLUTION
from paleopace.inference.study import Case, Study
from paleopace.io.event_sources import read_events
from paleopace.models.catalogue import ModelSource
from paleopace.reporting.chapters import chapters, summary
from paleopace.reporting.examination import Examination
from paleopace.reporting.methods import methods
from paleopace.reporting.page import Chapter, Picture, render
from paleopace.reporting.tables import closing_tables

SURROGATES = 200
MOST_LEFT_OUT = 60  # events; past this, no single one matters enough to pay for the runs


@public
def report(
    events: EventSources,
    output: FilePath | None = None,
    *,
    n: int | None = None,
    reference: ModelSource | None = None,
    threads: int | None = None,
    **options: Unpack[StudyOptions],
) -> "Report":
    """Run every analysis on one set of events, and on its major ones where they are marked.

    Parameters
    ----------
    events
        One set of events or one whole record, as for `compare`, whose other keywords work too.
    output
        Where to write the page, ending in .html.
    n
        The number of surrogate forcings in the calibration: 200 by default, or 39 for a record.
    reference, threads
        As for `compare`.

    Returns
    -------
    Report
        Its `html` holds the page, and its `table` the rows of `compare`.

    Examples
    --------
    >>> report("DD", "report.html")  # doctest: +SKIP
    """
    if output is not None and writable_path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so end {output} in .html.")
    study = plan(events, options, reference)
    case = study.only_case("A report")
    name = None if reference is None else case.candidates[-1].name
    solution = options.get("solution", DEFAULT_SOLUTION)
    cases, major = {"All events": case}, None if study.of_records else case.events.major
    if major is not None and major.any() and not major.all():
        cases["Major events"] = _major_case(events, case, options, reference)
    parts = [_examine(study.on(each), name, solution, n, threads) for each in cases.values()]

    verdicts = [summary(part) for part in parts]
    contents = [Chapter("Summary", verdicts), *_detected(events, solution)]
    for label, part in zip(cases, parts, strict=True):
        for chapter in chapters(part):
            title = f"{label}: {chapter.title}" if len(parts) > 1 else chapter.title
            contents.append(Chapter(title.capitalize(), chapter.blocks))
    contents.append(Chapter("Methods and settings", [*methods(parts), *closing_tables(parts)]))
    paced = "cycles" if study.of_records else "terminations"
    html = render(f"What paced the {paced} of {case.events.name}?", contents)
    if output is not None:
        with replacing(output) as draft:
            draft.write_text(html, "utf-8")
    warn_if_unconverged(pd.concat([part.evidences for part in parts], ignore_index=True))
    table = pd.concat([part.comparison.table for part in parts], ignore_index=True)
    return Report(html, table, verdicts)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Readable):
    """A page with every analysis. `report` makes one.

    Attributes
    ----------
    html
        The page, which needs no other file.
    table
        The rows of its comparisons.
    summary
        Its verdicts, which printing it gives.

    Examples
    --------
    >>> page = report("DD").html  # doctest: +SKIP
    """

    html: str
    table: pd.DataFrame
    summary: list[Section]

    def sections(self) -> list[Section]:
        """The same as `summary`."""
        return self.summary


def _major_case(
    events: EventSources, whole: Case, options: Mapping[str, Any], reference: ModelSource | None
) -> Case:
    """The major events, with the models for their window: the paper's end at 1000 ka."""
    try:
        return plan(events, {**options, "only": "major"}, reference).cases[0]
    except InputError:  # a prior was for a model that is not a default in that window
        return replace(whole, events=read_events(whole.events, only="major"))


def _examine(
    study: Study, reference: str | None, solution: str, n: int | None, threads: int | None
) -> Examination:
    if study.of_records:
        variants, usual = list(RECORD_VARIANTS), RECORD_SURROGATES
    else:
        variants, usual = list(VARIANTS), SURROGATES
        if len(study.cases[0].events) > MOST_LEFT_OUT:
            variants.remove("without")
    n = usual if n is None else check_repeats(n)
    return Examination.of(study, variants, reference, solution, n, threads)


def _detected(source: EventSources, solution: str) -> list[Chapter]:
    if not isinstance(source, Detection):
        return []
    ax = source.plot(orbit=orbit_for_figure(source.events.window, solution))
    caption = "The record and the terminations found in it, below the orbital elements."
    return [Chapter("The record", [Picture.of(ax, caption)])]
