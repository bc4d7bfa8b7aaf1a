"""Events, models and settings as plain JSON values, and back."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from paleopace.analyses.study import Case, Study
from paleopace.data.events import Events
from paleopace.errors import InputError
from paleopace.forcing.catalogue import named_forcing
from paleopace.forcing.series import Forcing, Series
from paleopace.inference.settings import Settings
from paleopace.models.grid import Grid
from paleopace.models.model import Model, Simulator
from paleopace.models.priors import Uniform, WholeNumbers
from paleopace.models.threshold import ThresholdModel

Json = dict[str, Any]
PRIORS: dict[str, type[Uniform]] = {"uniform": Uniform, "whole numbers": WholeNumbers}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AbsentModel(Model):
    """What a saved result knows of a model that cannot be rebuilt here."""

    entry: Json
    reason: str

    @property
    def forced(self) -> bool:
        return self.entry["forced"]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.entry["sources"])

    def simulator(self, grid: Grid) -> Simulator:
        raise InputError(f"{self.name} cannot be run from a saved result: {self.reason}")


def study_to_json(study: Study) -> Json:
    """Models and forcings are written once, and referred to by their place in their list."""
    models = {model: None for _, model in study.cells()}
    places = {model: place for place, model in enumerate(models)}
    forcings = list({m.forcing: None for m in models if isinstance(m, ThresholdModel)})
    return {
        "settings": asdict(study.settings),
        "sources": study.sources,
        "cases": [
            {"events": _plain(case.events), "models": [places[model] for model in case.models]}
            for case in study.cases
        ],
        "models": [_model_to_json(model, forcings) for model in models],
        "forcings": [_forcing_to_json(forcing) for forcing in forcings],
    }


def study_from_json(document: Json) -> Study:
    forcings = [_forcing_from_json(entry) for entry in document["forcings"]]
    models = [_model_from_json(entry, forcings) for entry in document["models"]]
    cases = [
        Case(Events(**case["events"]), tuple(models[place] for place in case["models"]))
        for case in document["cases"]
    ]
    return Study(tuple(cases), Settings(**document["settings"]))


def _plain(value: Events | Series) -> Json:
    items = {field.name: getattr(value, field.name) for field in fields(value)}
    return {name: x.tolist() if isinstance(x, np.ndarray) else x for name, x in items.items()}


def _forcing_to_json(forcing: Forcing) -> Json:
    if forcing.solution:
        return {"name": forcing.name, "solution": forcing.solution}
    return {"name": forcing.name, "series": [_plain(series) for series in forcing.components]}


def _forcing_from_json(entry: Json) -> Forcing | InputError:
    """The forcing, or why it cannot be had here: a result opens without the inso extra too."""
    if "series" in entry:
        return Forcing(entry["name"], tuple(map(_series_from_json, entry["series"])))
    try:
        return named_forcing(entry["name"], entry["solution"])
    except InputError as error:
        return error


def _series_from_json(entry: Json) -> Series:
    arrays: Json = {name: np.array(x, float) for name, x in entry.items() if isinstance(x, list)}
    return Series(**(entry | arrays))


def _model_to_json(model: Model, forcings: list[Forcing]) -> Json:
    kinds = {kind: name for name, kind in PRIORS.items()}
    entry: Json = {
        "name": model.name,
        "priors": {
            name: {
                "kind": kinds.get(type(prior), type(prior).__name__),
                "low": float(prior.low),
                "high": float(prior.high),
            }
            for name, prior in model.priors.items()
        },
        "changed": model.changed,
        "forced": model.forced,
        "sources": model.sources,
    }
    if type(model) is ThresholdModel:
        entry |= {"forcing": forcings.index(model.forcing), "threshold": model.threshold}
    return entry


def _model_from_json(entry: Json, forcings: list[Forcing | InputError]) -> Model:
    common = {
        "name": entry["name"],
        "priors": {
            name: PRIORS.get(prior["kind"], Uniform)(prior["low"], prior["high"])
            for name, prior in entry["priors"].items()
        },
        "changed": tuple(entry["changed"]),
    }
    if "forcing" not in entry:
        return AbsentModel(
            **common, entry=entry, reason="it is a user's own, whose code is not saved."
        )
    forcing = forcings[entry["forcing"]]
    if isinstance(forcing, InputError):
        return AbsentModel(**common, entry=entry, reason=str(forcing))
    return ThresholdModel(**common, forcing=forcing, threshold=entry["threshold"])
