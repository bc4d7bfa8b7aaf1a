"""The changes that a sensitivity analysis tries: other priors, likelihood or data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from paleopace.analyses.record_input import SHORTEST_WINDOW
from paleopace.analyses.record_variants import DATA_VARIANTS, varied_records
from paleopace.core.errors import InputError, choose
from paleopace.data.events import Events
from paleopace.forcing.series import Series
from paleopace.inference.candidate import Candidate
from paleopace.inference.study import Case
from paleopace.likelihoods.base import Likelihood
from paleopace.likelihoods.catalogue import EVENT_LIKELIHOODS
from paleopace.likelihoods.record import RecordLikelihood

AGE_SHIFT = 5.0
UNCHANGED = "none"
REVERSED = "anti"  # the forcing changes sign
LEFT_OUT = "without "  # starts the name of a variant that leaves out one event
PAPER_VARIANTS = ("lag", "hlarge", "hsmall", "alarge", "asmall", "blarge", "bsmall", "phi")
RULE_VARIANTS = ("wide", "narrow")
# Under these, a model that the variant does not apply to takes part unchanged.
MODEL_VARIANTS = (*PAPER_VARIANTS, *RULE_VARIANTS, REVERSED)
VARIANTS = (*MODEL_VARIANTS, "likelihood", "window", "shift", "without", "detector")
NOISE_VARIANTS = tuple(RecordLikelihood().variants())
RECORD_VARIANTS = (
    *(name for name in MODEL_VARIANTS if name not in ("blarge", "bsmall")),  # b is of events
    *NOISE_VARIANTS,
    *DATA_VARIANTS,
)


def chosen_variants(names: Sequence[str], of_record: bool) -> list[str]:
    """The variants that were named or, by default, all for this kind of data."""
    own, other = (RECORD_VARIANTS, VARIANTS) if of_record else (VARIANTS, RECORD_VARIANTS)
    for name in names:
        if name.lower() in other and name.lower() not in own:
            what = "a whole record" if of_record else "a list of events"
            raise InputError(
                f"The variant {name} does not apply to {what}. Choose from: {', '.join(own)}."
            )
    return [choose(name, (UNCHANGED, *own), "variant") for name in names] or list(own)


def varied_cases(
    case: Case, likelihood: Likelihood, variants: Sequence[str], detected: Mapping[str, Events]
) -> Iterator[tuple[str, Case]]:
    """The case as it is, then under each variant. `detected` are the detector's other results."""
    yield UNCHANGED, case
    for variant in (*MODEL_VARIANTS, *NOISE_VARIANTS):
        if variant in variants:
            varied = [_varied(candidate, variant) for candidate in case.candidates]
            rival = case.rival and _varied(case.rival, variant)
            yield variant, Case(case.events, tuple(filter(None, varied)), rival)
    if case.events.is_record:
        for name, record in varied_records(case.events, variants):
            yield name, replace(case, events=record)
        return
    if "likelihood" in variants:
        yield from _other_likelihoods(case, likelihood)
    other_events = {
        "window": _other_windows(case.events),
        "shift": _shifted_ages(case.events),
        "without": _each_left_out(case.events, likelihood),
        "detector": iter(detected.items()),
    }
    for variant, sets in other_events.items():
        if variant in variants:
            yield from ((name, replace(case, events=events)) for name, events in sets)


def _varied(candidate: Candidate, variant: str) -> Candidate | None:
    """The candidate under a variant, or None if that does not apply to it."""
    if variant != REVERSED:
        return candidate.if_possible(candidate.variants().get(variant, {}))
    if not (candidate.model.forced and candidate.model.series):
        return None
    return replace(candidate, model=candidate.model.with_series_mapped(Series.reversed))


def _other_likelihoods(case: Case, used: Likelihood) -> Iterator[tuple[str, Case]]:
    """Each with its usual priors, and without the first one's own unforced rival."""
    for name, kind in EVENT_LIKELIHOODS.items():
        if name != used.name:
            others = [each.under(kind()) for each in case.candidates if each.name != used.rival]
            yield f"{name} likelihood", Case(case.events, tuple(others))


def _other_windows(events: Events) -> Iterator[tuple[str, Events]]:
    """The window without its oldest fifth or its youngest, and cut at its oldest event."""
    young, old = events.window
    fifth = round(events.window.length / 5)
    windows = [
        (young, old - fifth),
        (young + fifth, old),
        (young, min(math.ceil(events.age[-1]), old)),
    ]
    for window in dict.fromkeys(windows):
        inside = (events.age >= window[0]) & (events.age <= window[1])
        if inside.any() and window != events.window and window[1] - window[0] >= SHORTEST_WINDOW:
            yield f"window {window[0]:g}-{window[1]:g}", events.amended(window)


def _shifted_ages(events: Events) -> Iterator[tuple[str, Events]]:
    """All ages and gaps older or younger. The window grows only as needed to keep its events."""
    for shift in (-AGE_SHIFT, AGE_SHIFT):
        age = np.maximum(events.age + shift, 0)
        window = min(events.window.young, age[0]), max(events.window.old, age[-1])
        gaps = [(gap.young + shift, gap.old + shift) for gap in events.gaps]
        moved = replace(events, age=age, window=window, gaps=gaps, allow_repeats=True)  # type: ignore[arg-type]
        yield f"shift {shift:+g}", moved


def _each_left_out(events: Events, likelihood: Likelihood) -> Iterator[tuple[str, Events]]:
    ages, places = np.unique(events.age, return_index=True)
    for age, place in zip(ages, places.tolist(), strict=True):
        if len(ages) > 1:
            label = f" ({events.labels[place]})" if events.labels and events.labels[place] else ""
            yield f"{LEFT_OUT}{age:.10g}{label}", likelihood.without_event(events, place)
