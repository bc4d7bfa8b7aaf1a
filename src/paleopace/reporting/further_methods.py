"""The methods of all that a report ran beside its comparison."""

from collections.abc import Sequence

from paleopace.analyses.calibration import Calibration
from paleopace.analyses.rayleigh import Rayleigh
from paleopace.analyses.simulated_records import TUNING_SHIFT
from paleopace.analyses.tuned_calibration import PACED_P, TunedCalibration
from paleopace.analyses.variants import AGE_SHIFT
from paleopace.forcing.orbit import SOLUTIONS
from paleopace.forcing.surrogates import SHIFTS, can_shift
from paleopace.reporting.examination import CORRELATIONS, PUBLISHED, Examination
from paleopace.sentences.phrases import counted, joined

# What each variant changes, by the first word of its name.
VARIANTS_IN_WORDS = {
    "a free lag of the forcing": ("lag",),
    "a free phase of precession": ("phi",),
    "other ranges for the threshold's height": ("hlarge", "hsmall"),
    "other ranges for the forcing's amplitude": ("alarge", "asmall"),
    "other ranges for the background of spurious events": ("blarge", "bsmall"),
    "other ranges for all of a model's parameters": ("wide", "narrow"),
    "the forcing's sign reversed": ("anti",),
    "a wider prior for the record's scale": ("scalelarge",),
    "other priors for its level and trend": ("linelarge", "notrend"),
    "other priors for its noise": ("memorysmall", "noiselarge"),
    "the paper's likelihood": ("paper",),
    "the paired likelihood": ("paired",),
    "other widths of bin": ("bin",),
    "other sizes of the age errors": ("sigma",),
    "other correlation lengths of the age errors": ("correlation",),
    "shorter windows": ("window",),
    f"all ages {AGE_SHIFT:g} kyr older and younger": ("shift",),
    "each event left out in turn": ("without",),
}


def further_methods(parts: Sequence[Examination]) -> list[str]:
    """A paragraph for the first part. For the major terminations, one with what differs."""
    first = _sentences(parts[0])
    paragraphs = [" ".join(first)]
    for part in parts[1:]:
        case = part.study.cases[0]
        opening = (
            f"We repeated the analysis on the {counted(len(case.events), 'major termination')} alone,"
            f" over {case.events.window}, with {counted(len(case.models), 'model')}."
        )
        paragraphs.append(" ".join([opening, *(x for x in _sentences(part) if x not in first)]))
    return paragraphs


def further_references(parts: Sequence[Examination]) -> list[str]:
    """The phase test uses an orbital solution even if no model does."""
    return [SOLUTIONS[x.phases.solution][2] for x in parts if isinstance(x.phases, Rayleigh)]


def _sentences(part: Examination) -> list[str]:
    return [*_leader(part), *_sensitivity(part), *_calibration(part), *_phases(part)]


def _leader(part: Examination) -> list[str]:
    sentences, posterior = [], part.posterior
    leader = part.comparison.table["model"].iloc[0]
    if part.published:
        sentences.append(f"We set the leader beside the published models {joined(PUBLISHED)}.")
    if posterior is None:
        return [*sentences, f"The leader, {leader}, has no free parameter, and so no posterior."]
    sentences.append(
        f"We took the posterior of the leader, {leader}, by resampling {len(posterior.draws):,} of its"
        " weighted draws, and give medians with 5-95% intervals."
    )
    if not part.study.of_records:
        return [*sentences, "From those draws we predicted the density of terminations."]
    sentences.append("We checked its residuals against the noise model.")
    if len(posterior.sample_ages) and not part.study.cases[0].events.exact_ages:
        sentences.append("The samples' posterior ages under it are an orbital tuning.")
    return sentences


def _sensitivity(part: Examination) -> list[str]:
    names = list(part.sensitivity.summary["variant"][1:])
    words = {first: text for text, firsts in VARIANTS_IN_WORDS.items() for first in firsts}
    changes = dict.fromkeys(words.get(name.split()[0], name) for name in names)
    models = joined(each.name for each in part.sensitivity.study.cases[0].candidates)
    sentences = [
        f"For {models}, we repeated the comparison under {counted(len(names), 'variant')}.",
        f"Each changed one thing: {'; '.join(changes)}.",
    ]
    if part.correlations is not None:
        lengths = joined(f"{x:g}" for x in CORRELATIONS.values() if 0 < x < float("inf"))
        sentences.append(
            "We also scored those models, roughly, with the age errors independent, correlated"
            f" exponentially over {lengths} kyr, and fully correlated."
        )
    return sentences


def _calibration(part: Examination) -> list[str]:
    calibration = part.calibration
    if calibration is None:
        return ["No forced model was within a factor of 10 of the leader, so none was calibrated."]
    p_value = "If k of n did as well as the real one, p is (k + 1) / (n + 1)."
    if isinstance(calibration, TunedCalibration):
        return [
            "Since the ages are tuned, we compared the forced models' lead with that on"
            f" {counted(calibration.n, 'unforced record')}, drawn from the posterior of the wandering"
            " sawtooth and tuned to an ice model (Imbrie & Imbrie 1980) by dynamic time warping, with"
            f" shifts of about {TUNING_SHIFT:g} kyr.",
            p_value,
            f"Pacing then also required a p of at most {PACED_P:g}.",
        ]
    sentences = [_surrogates(calibration), p_value]
    if "rough" in calibration.null and calibration.null["rough"].any():
        sentences.append("A surrogate's evidence far from the real one was computed only roughly.")
    return sentences


def _surrogates(calibration: Calibration) -> str:
    case = calibration.study.cases[0]
    shifted = f"taken from {SHIFTS.young / 1000:g} to {SHIFTS.old / 1000:g} Myr earlier"
    kinds = dict.fromkeys(
        shifted if can_shift(series, case.events.window) else "given random phases"
        for model in case.models
        for series in model.series
    )
    return (
        f"To calibrate {joined(model.name for model in case.models)}, we scored"
        f" {counted(calibration.n, 'surrogate forcing')}, {' or '.join(kinds)}."
    )


def _phases(part: Examination) -> list[str]:
    if part.phases is None:
        return []
    if isinstance(part.phases, str):
        return [f"No phase test was made. {part.phases}"]
    return [
        f"We tested the events' phases to {joined(part.phases.tests['element'])} by Rayleigh's R,"
        " against the stricter of a random walk (Huybers & Wunsch 2005) and random phases, on the"
        " nominal ages and on ages drawn from their errors.",
        f"The walk's threshold was {part.phases.null_threshold:.3g}.",
    ]
