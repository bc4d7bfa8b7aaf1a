"""Models by name, and the set that is compared by default."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypeVar

from paleopace.data.spans import Span
from paleopace.errors import InputError, choose
from paleopace.forcing.catalogue import DEFAULT_FORCINGS, named_forcing
from paleopace.forcing.orbit import DEFAULT_SOLUTION
from paleopace.forcing.series import Forcing
from paleopace.models.model import Model
from paleopace.models.threshold import THRESHOLDS, ThresholdModel

Item = TypeVar("Item")
Several: TypeAlias = str | Item | Iterable[str | Item] | None

TRANSITION = Span(700, 1250)
TREND_SPAN = Span(0, 2000)  # what the priors of the trend thresholds were made for


def model(name: str, *, solution: str = DEFAULT_SOLUTION) -> Model:
    """The model with this name.

    >>> model("tilt/41kyr").with_priors(h0=(30, 60))
    <Model Tilt/41kyr: v0=0:36, h0=30:60, a=6:14, lag=0, b=0:0.1>
    """
    return _named(name, solution, ())


def _forcing(name: str, solution: str, extras: Sequence[Forcing]) -> Forcing:
    own = [forcing for forcing in extras if forcing.name.lower() == name.strip().lower()]
    return own[0] if own else named_forcing(name, solution)


def _named(name: str, solution: str, extras: Sequence[Forcing]) -> Model:
    forcing, slash, threshold = name.rpartition("/")
    if not slash:
        raise InputError(f"Unknown model {name!r}. A name is FORCING/THRESHOLD, such as PT/100kyr.")
    return ThresholdModel.of(
        _forcing(forcing, solution, extras), choose(threshold, THRESHOLDS, "threshold")
    )


def select_models(
    window: Span,
    models: Several[Model] = None,
    forcings: Several[Forcing] = None,
    thresholds: Several[str] = None,
    solution: str = DEFAULT_SOLUTION,
    extra_forcings: Sequence[Forcing] = (),
) -> list[Model]:
    """The named models, and the product of forcings and thresholds, each with its defaults.

    Names may refer to the extra forcings. Those that none refers to join the comparison anyway.
    """
    chosen = [
        _named(m, solution, extra_forcings) if isinstance(m, str) else m for m in listed(models)
    ]
    wanted_forcings, wanted_thresholds = listed(forcings), listed(thresholds)
    if wanted_forcings or wanted_thresholds or not chosen:
        mixtures = [
            _forcing(f, solution, extra_forcings) if isinstance(f, str) else f
            for f in wanted_forcings
        ] or default_forcings(window, solution)
    else:
        mixtures = []
    used = mixtures + [m.forcing for m in chosen if isinstance(m, ThresholdModel)]
    mixtures += [forcing for forcing in extra_forcings if forcing not in used]
    chosen += [
        ThresholdModel.of(forcing, choose(threshold, THRESHOLDS, "threshold"))
        for threshold in wanted_thresholds or default_thresholds(window)
        for forcing in mixtures
    ]
    by_name: dict[str, Model] = {}
    for candidate in chosen:
        if not isinstance(candidate, Model):
            raise InputError(f"{candidate!r} is not a model or the name of one.")
        if not _same(by_name.setdefault(candidate.name, candidate), candidate):
            raise InputError(f"Two different models are called {candidate.name}. Rename one.")
    return list(by_name.values())


def default_forcings(window: Span, solution: str) -> list[Forcing]:
    """The paper's forcings that need no download. Inclination goes only as far as its table."""
    forcings = [named_forcing(name, solution) for name in DEFAULT_FORCINGS]
    return [f for f in forcings if f.name != "Inclination" or f.components[0].covers(window)]


def default_thresholds(window: Span) -> list[str]:
    trends = window.covers(TRANSITION) and TREND_SPAN.covers(window)
    return list(THRESHOLDS) if trends else ["100kyr", "41kyr"]


def listed(items: Several[Item]) -> list[str | Item]:
    """None, one item or several as a list. Text is split at commas."""
    if items is None:
        return []
    if isinstance(items, str):
        return [name.strip() for name in items.split(",") if name.strip()]
    if isinstance(items, Iterable):
        return [entry for item in items for entry in listed(item)]
    return [items]


def _same(first: Model, second: Model) -> bool:
    def identity(model: Model) -> object:
        if isinstance(model, ThresholdModel):
            values = [series.value.tobytes() for series in model.forcing.components]
            return model.priors, model.threshold, values
        return model

    return first is second or identity(first) == identity(second)
