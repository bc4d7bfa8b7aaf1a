"""Phrases and table cells that the analyses share."""

from collections.abc import Iterable, Sequence

import pandas as pd

from paleopace.core.spelling import on_command_line, option
from paleopace.data.events import Events
from paleopace.inference.candidate import Candidate
from paleopace.inference.pacing import responds
from paleopace.inference.ranking import is_bound
from paleopace.inference.study import Case, Study
from paleopace.io.event_files import MADE_FROM
from paleopace.io.paper_sets import MAJOR_SPAN, builds_in_transition, is_from_paper
from paleopace.likelihoods.base import Data
from paleopace.likelihoods.catalogue import RECORD_LIKELIHOOD
from paleopace.models.base import Model
from paleopace.sentences.records import describe_record, record_notes


def describe(events: Data) -> str:
    """One line on an event set or a record."""
    if events.is_record:
        return describe_record(events)
    text = (
        f"{events.name}: {counted(len(events), f'termination {events.dated}')} in {events.window}"
    )
    if events.gaps:
        text += f", without {', '.join(map(str, events.gaps))}"
    if events.left_out:
        text += f" ({events.left_out} more left out)"
    if events.correlation is not None:
        text += ", with correlated age errors"
    return text


def scoring(study: Study) -> str:
    """The likelihood, and the orbital solution unless it is the default."""
    assert study.likelihood is not None
    if study.solutions:
        return f"{study.likelihood.title}, orbital solution {joined(study.solutions)}"
    return study.likelihood.title


def event_name(events: Events, index: int) -> str:
    label = events.labels[index] if events.labels else ""
    age = f"{events.age[index]:g} ka"
    return f"{label} at {age}" if label else age


def in_words(model: Model) -> str:
    """A model's name, with what drives it."""
    drivers = dict.fromkeys(series.in_words for series in model.series if series.in_words)
    if not model.forced:
        return f"{model.name} (unforced)"
    return f"{model.name} ({joined(drivers)})" if drivers else model.name


def event_notes(events: Data) -> list[str]:
    """What was done to the list and, for a user's file, which columns were taken."""
    if events.is_record:
        return record_notes(events)
    notes = list(events.notes)
    if events.source and not is_from_paper(events):
        notes.append(f"Source: {events.source.partition(MADE_FROM)[0].rstrip('.')}.")
    return notes


def built_in_notes(data: Data) -> list[str]:
    if not builds_in_transition(data):
        return []
    return [
        f"{data.name} lists only the major terminations after {MAJOR_SPAN.old:g} ka, and follows"
        " another rule before. That builds a transition in, so a test of one is circular: neither its"
        " kind nor its date is a finding. Use a list with one rule throughout, such as HA or LRH, or"
        " a whole record."
    ]


def model_labels(rows: pd.DataFrame) -> "pd.Series":
    """Model names, with a star where a prior was changed."""
    return rows["model"].where(rows["changed"] == "", rows["model"] + "*")


def model_notes(candidates: Sequence[Candidate]) -> list[str]:
    """Which priors were changed, the models' cautions, and which ones were left out."""
    changed: dict[str, list[str]] = {}
    for candidate in candidates:
        if candidate.changes:
            changed.setdefault(candidate.changes, []).append(candidate.name)
    notes = [f"* Changed priors, {text}: {', '.join(names)}." for text, names in changed.items()]
    designed = [each.name for each in candidates if each.model.recipe["kind"] == "rival"]
    if designed:
        notes.append(designed_on_the_data(designed))
    cautions = (each.model.caution for each in candidates)
    left_out = (each.model.recipe.get("left_out") for each in candidates)
    return notes + list(dict.fromkeys(filter(None, (*cautions, *left_out))))


def designed_on_the_data(names: Sequence[str]) -> str:
    were, their = ("was", "its") if len(names) == 1 else ("were", "their")
    return (
        f"{joined(names)} {were} designed on these same data, the Pleistocene ice ages, which"
        f" flatters {their} evidence even with wide priors."
    )


def left_out_note(reasons: Sequence[str]) -> str:
    return f"Left out of the published models: {' '.join(reasons)}" if reasons else ""


def where_the_rest_are() -> str:
    """Of a table's rows that are not printed."""
    return "--all prints them" if on_command_line() else "the result's table has them"


def tuning_notes(events: Data) -> list[str]:
    if events.tuned == "no":
        return []
    status = "draw on orbital tuning" if events.tuned == "yes" else "are not known to be untuned"
    return [f"These ages {status}, so support for an orbital forcing may be circular."]


def response_notes(models: Iterable[Model]) -> list[str]:
    responding = [model.name for model in models if responds(model) == "yes"]
    if not responding:
        return []
    return [
        f"The forcing of {joined(responding)} itself changes at terminations. A good fit is then"
        " circular, and does not count as evidence of pacing."
    ]


def closing_notes(case: Case) -> list[str]:
    """What every analysis of one event set ends with."""
    return [
        *model_notes(case.candidates),
        *event_notes(case.events),
        *tuning_notes(case.events),
        *response_notes(case.models),
    ]


def with_errors(rows: pd.DataFrame) -> "pd.Series":
    """Each log10_bf and its Monte Carlo error, after a question mark if it did not converge."""
    texts = []
    for row, bound in zip(rows.itertuples(), is_bound(rows), strict=True):
        text = f"{row.log10_bf:.3f} +- {max(row.error, 0.001):.3f}"
        texts.append(f"< {row.log10_bf:.0f}" if bound else text if row.converged else f"? {text}")
    return pd.Series(texts, rows.index, object)


def convergence_notes(cells: pd.DataFrame) -> list[str]:
    bounds = is_bound(cells)
    failed, notes = cells[~cells["converged"] & ~bounds], []
    if len(failed):
        which = f"{len(failed)} of {len(cells)} evidences"
        if "model" in failed and failed["model"].is_unique and len(failed) <= 8:
            which = ", ".join(failed["model"])
        remedy = f"{option('max_draws')} or {option('samples')}"
        if "likelihood" in failed and (failed["likelihood"] == RECORD_LIKELIHOOD).all():
            # Plain draws miss a record's narrow posterior, and no budget adds to them.
            remedy = f"{option('max_draws')}, and leave out any {option('samples')}"
        notes.append(
            f"This is provisional: {which} did not converge (marked ?), and may be further off than"
            f" the error says. Allow more draws with {remedy}."
        )
    if bounds.any():
        notes.append(
            "A value marked < is an upper bound: with these priors, the model makes the events too"
            " unlikely to compute."
        )
    return notes


def spread(cells: pd.DataFrame, rows: str, columns: str) -> pd.DataFrame:
    """The cells' `text` as a table, with rows and columns in order of appearance."""
    table = cells.pivot_table("text", rows, columns, "first", fill_value="", sort=False)
    return table.reset_index().rename_axis(columns=None)


def factor(log10: float) -> str:
    """A ratio from its logarithm, to two figures.

    >>> factor(2.446), factor(0.76), factor(7.2)
    ('280', '5.8', '10^7.2')
    """
    return f"{float(f'{10**log10:.2g}'):,g}" if -3 < log10 < 5 else f"10^{log10:.1f}"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def joined(words: Iterable[str]) -> str:
    """A list as it is spoken.

    >>> joined("a"), joined("ab"), joined("abc")
    ('a', 'a and b', 'a, b and c')
    """
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
