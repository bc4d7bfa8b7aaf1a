"""The text and figures of a report."""

from dataclasses import replace

import pandas as pd

from paleopace.analyses.calibration import Calibration
from paleopace.analyses.comparison import Comparison
from paleopace.analyses.posterior import Posterior
from paleopace.analyses.rayleigh import Rayleigh
from paleopace.analyses.sensitivity import Sensitivity
from paleopace.analyses.tuned_calibration import TunedCalibration
from paleopace.analyses.variants import REVERSED
from paleopace.core.display import Section
from paleopace.core.spelling import command
from paleopace.inference.ranking import DECISIVE
from paleopace.inference.study import Study
from paleopace.reporting.examination import Examination
from paleopace.reporting.page import Chapter, Picture
from paleopace.sentences.null_tests import p_statement
from paleopace.sentences.phrases import convergence_notes, joined, scoring, spread, with_errors
from paleopace.sentences.record_fit import noise_sentences

SIGNIFICANT = 0.05
Blocks = list[Section | Picture]


def summary(part: Examination) -> Section:
    """The verdict, and whether the report's own checks bear it out."""
    verdict, leads = part.comparison.sections()[0], forced_lead(part.comparison)
    notes = [
        *verdict.paragraphs,
        *calibration_says(part.calibration, leads),
        *sensitivity_says(part.variants, leads),
        *_phases_say(part, leads),
    ]
    if part.posterior and part.study.of_records:
        notes.append(f"For {part.posterior.model.name}: {noise_sentences(part.posterior.noise)[0]}")
    return Section(f"{verdict.title}; {scoring(part.study)}", None, notes)


def forced_lead(comparison: Comparison) -> bool | None:
    """Whether the forced models lead by 10, or None if there is no verdict."""
    ratios = comparison.pacing["log10_ratio"].dropna()
    return None if ratios.empty else bool(ratios.iloc[0] >= DECISIVE)


def sensitivity_says(variants: pd.DataFrame, leads: bool | None) -> list[str]:
    rows = variants.dropna(subset="log10_ratio")
    if leads is None or len(rows) < 2:
        return []
    others = rows[1:]
    is_control = (others["variant"] == REVERSED) & leads  # a real pacing should fail under it
    return [
        *_agreement(others[~is_control], leads),
        *map(_control, others["verdict_changes"][is_control]),
    ]


def _agreement(rows: pd.DataFrame, leads: bool) -> list[str]:
    against = rows["variant"][rows["verdict_changes"]]
    if rows.empty:
        return []
    if against.empty:
        return [f"The sensitivity analysis agrees in all {len(rows)} variants that give a verdict."]
    change = "falls below 10" if leads else "reaches 10"
    return [
        f"The sensitivity analysis disagrees in {len(against)} of the {len(rows)} variants that give a"
        f" verdict. The forced models' lead {change} under: {', '.join(against)}."
    ]


def _control(lead_is_lost: bool) -> str:
    fate = "falls below 10, as a real pacing's should" if lead_is_lost else "stays at 10 or more"
    return f"As a control, the forcing's sign was reversed ({REVERSED}). The lead then {fate}."


def calibration_says(
    calibration: Calibration | TunedCalibration | None, leads: bool | None
) -> list[str]:
    if calibration is None:
        return []
    if isinstance(calibration, TunedCalibration):
        first, *rest = calibration.sections()[0].paragraphs
        return [f"This report ran the calibration for tuned records. {first}", *rest]
    *_, row = calibration.table.itertuples()
    stands_out = row.p_value <= SIGNIFICANT
    reading = "stands out" if stands_out else "does not stand out"
    opening = "The calibration disagrees. " if leads is not None and leads != stands_out else ""
    if 1 / (1 + row.n) > SIGNIFICANT:
        opening, reading = "", "cannot be judged by so few"
    return [
        f"{opening}Against {row.n:,} forcings from the wrong epoch, the real one {reading}:"
        f" {p_statement(row)} for the leading forced models."
    ]


def _phases_say(part: Examination, leads: bool | None) -> list[str]:
    if not isinstance(part.phases, Rayleigh):
        return []
    tests = part.phases.tests
    locked = list(tests["element"][tests["r"] > tests["critical_r"]])
    finding = (
        f"at the 5% level, the ages keep a phase to {joined(locked or ['no orbital element'])}"
    )
    if leads is not None and leads != bool(locked):
        return [f"The phase test disagrees: {finding}."]
    return [f"In the phase test, {finding}."]


def chapters(part: Examination) -> list[Chapter]:
    caption = "Bayes factors of the models, with their Monte Carlo errors."
    compared: Blocks = [
        Picture.of(part.comparison.plot(), caption),
        *part.comparison.all_sections()[1:],
    ]
    if part.published:
        title = (
            f"The leader and the best unforced model beside published rivals; {scoring(part.study)}"
        )
        compared.append(replace(part.published.sections()[1], title=title))
    varied = sensitivity_blocks(part.sensitivity, part.variants, part.comparison)
    if part.correlations is not None:
        varied.append(_correlations(part.correlations, part.study))
    null_tests = Chapter("calibration", calibration_blocks(part.calibration))
    if part.phases is not None:
        null_tests = Chapter("calibration and phases", [*null_tests.blocks, *_phases(part.phases)])
    return [
        Chapter("comparison", compared),
        Chapter("the leading model", _posterior(part.posterior)),
        Chapter("sensitivity", varied),
        null_tests,
    ]


def _posterior(posterior: Posterior | None) -> Blocks:
    if posterior is None:
        return [Section("Posterior", None, ["The leader has no free parameter."])]
    parameters, fit, *ages = posterior.sections()
    caption = "The best runs, and the density of terminations that the posterior predicts."
    if posterior.study.of_records:
        caption = "The leader's inputs, the record with the leader's band, and the residuals."
    return [
        fit,
        Picture.of(posterior.plot_fit(), caption),
        *ages,
        parameters,
        Picture.of(posterior.plot(), "The posterior, over the range of each prior."),
    ]


def sensitivity_blocks(result: Sensitivity, variants: pd.DataFrame, whole: Comparison) -> Blocks:
    section, varied = result.section_for(variants), len(result.study.cases[0].candidates)
    scope = "Every model was varied."
    if varied < len(whole.table):
        scope = (
            f"Only {varied} models were varied: the best ones, with the best unforced one."
            f" {command('sensitivity')} varies them all."
        )
        if variants["log10_ratio"].notna().any():
            scope += (
                ' So "forced over unforced" is an estimate, except in the first row: the lead in the'
                " verdict, times the factor by which the variant changes the lead of these models."
            )
    if "without" not in result.variants and not result.study.of_records:
        scope += " With so many events, none is left out."
    caption = "Bayes factors under each variant. A grey cell is one that does not apply."
    return [
        replace(section, paragraphs=[scope, *section.paragraphs]),
        Picture.of(result.plot(), caption),
    ]


def _correlations(rows: pd.DataFrame, study: Study) -> Section:
    cells = rows.assign(text=with_errors(rows))
    note = (
        "Neighbouring terminations in a core share their dating error. These are log10 Bayes factors"
        " against the uniform model with the errors correlated over each length, exponentially in age."
        " These are costly, so they may have larger errors than the comparison's."
    )
    table = spread(cells, "model", "length")
    title = f"Correlated age errors; {scoring(study)}"
    return Section(title, table, [note, *convergence_notes(cells)])


def calibration_blocks(calibration: Calibration | TunedCalibration | None) -> Blocks:
    if calibration is None:
        return [
            Section(
                "Calibration", None, ["No forced model is within a factor of 10 of the leader."]
            )
        ]
    if isinstance(calibration, TunedCalibration):
        verdict, table = calibration.sections()
        caption = "The forced models' lead on tuned unforced records, and on the real one."
        return [
            replace(table, paragraphs=[*verdict.paragraphs, *table.paragraphs]),
            Picture.of(calibration.plot(), caption),
        ]
    [section] = calibration.sections()
    scope = (
        "Only the leading forced models are calibrated here, so p does not allow for having chosen"
        f" them from the rest; {command('calibrate')} on the whole comparison does."
    )
    caption = "Bayes factors under forcing from the wrong epoch, and under the real one."
    return [
        replace(section, paragraphs=[*section.paragraphs, scope]),
        Picture.of(calibration.plot(), caption),
    ]


def _phases(phases: Rayleigh | str) -> Blocks:
    if isinstance(phases, str):
        return [Section("Phase test", None, [phases])]
    caption = (
        "The phase of each orbital element at the events. Time runs clockwise from its maximum."
    )
    return [*phases.sections(), Picture.of(phases.plot(), caption)]
