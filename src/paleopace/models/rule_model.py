"""A `Rule` as a model: its priors, its inputs, and its compiled runs."""

import hashlib
import inspect
import marshal
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from paleopace.core.errors import InputError, choose
from paleopace.forcing.series import Forcing
from paleopace.models.base import FORCING, Model, Runner, Transition
from paleopace.models.grid import DELAY, Grid
from paleopace.models.inputs import Input, Mixture, ModelInput
from paleopace.models.published import PUBLISHED
from paleopace.models.rule import Rule
from paleopace.models.rule_code import NOISE_SEED, RuleCode
from paleopace.models.rule_compiler import compiled_loop
from paleopace.models.runs import Guide, Output, Runs
from paleopace.parameters.owner import Draws, Variants
from paleopace.parameters.priors import Uniform

CURVES: tuple[Output, ...] = ("volume", "threshold")  # the states that the package itself reads
AT_END = "_end"
SHORTEST_SUBSTEP = 0.01  # kyr


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RuleModel(Model):
    """`source_sha256` is the hash of the rule's files or, if it has none, of its compiled methods.

    `left_out` says which other models were passed over when this one was chosen as "published". It
    travels with the model into every analysis and saved result.
    """

    rule: type[Rule]
    code: RuleCode
    source_sha256: str
    left_out: str = ""

    @classmethod
    def of(cls, rule: type[Rule], find: Callable[[str | Forcing], Forcing]) -> "RuleModel":
        """`find` gives the forcing for a name."""
        code = RuleCode.of(rule)
        # A prior that the code never reads is meant for the input's parameter of that name.
        own = frozenset(rule.priors) & code.read
        inputs = {}
        if rule.forcing:
            inputs[FORCING] = ModelInput(find(rule.forcing), taken=own)
        for name, given in rule.inputs.items():
            each = given if isinstance(given, Input) else Input(given)
            if isinstance(each.forcing, str) and each.forcing in inputs:
                source = inputs[each.forcing]
            else:
                source = ModelInput(find(each.forcing), suffix=f"_{name}", taken=own)
            inputs[name] = replace(source, transform=each.transform, standardise=each.standardise)
        model = cls(
            name=rule.__name__,
            priors=rule.priors,  # type: ignore[arg-type]  # ranges become priors at once
            inputs=inputs,
            equation=" ".join((rule.__doc__ or "").split()),
            citation=rule.citation,
            caution=rule.caution,
            rule=rule,
            code=code,
            source_sha256=_source_hash(code),
        )
        model._check_names()
        model.require(
            isinstance(rule.longest_step, Real) and rule.longest_step >= SHORTEST_SUBSTEP,
            f"its longest_step must be a number of kyr, at least {SHORTEST_SUBSTEP:g}",
        )
        return model

    def runner(self, grid: Grid, outputs: Collection[Output]) -> Runner:
        return _Runner(self, grid, [name for name in CURVES if name in outputs])

    def with_inputs(self, forcings: Mapping[str, Forcing]) -> Model:
        # Inputs that share a forcing have the same suffix, and change together.
        new = {self.inputs[name].suffix: forcing for name, forcing in forcings.items()}
        inputs = {
            name: replace(each, forcing=new.get(each.suffix, each.forcing))
            for name, each in self.inputs.items()
        }
        now = {name for each in inputs.values() for name in each.parameters}
        gone = set(self.default_parameters()) - now
        priors = {name: prior for name, prior in self.priors.items() if name not in gone}
        return replace(self, inputs=inputs, priors=priors, changed=())

    def variants(self) -> Variants:
        return super().variants() | {
            "wide": self._stretched(0.25),
            "narrow": self._stretched(-0.25),
        }

    def effort(self, events: int) -> int:
        return 16 if self.random else 1

    @property
    def outputs(self) -> tuple[Output, ...]:
        curves = tuple(name for name in CURVES if name in self.code.assigned)
        return ("triggers", *curves) if self.code.triggers else curves

    @property
    def trigger_dates(self) -> str:
        return choose(self.rule.trigger_dates, DELAY, f"value for {self.name}.trigger_dates:")

    @property
    def transition(self) -> Transition | None:
        return self.rule.transition

    @property
    def random(self) -> bool:
        return self.code.random

    @property
    def forced(self) -> bool:
        return bool(self.series)

    @property
    def recipe(self) -> dict[str, Any]:
        recipe = super().recipe | {"source_sha256": self.source_sha256}
        if self.rule in PUBLISHED.values():
            recipe |= {"kind": "rival", "rule": self.rule.__name__, "left_out": self.left_out}
        return recipe

    @property
    def class_constants(self) -> dict[str, float]:
        return dict(inspect.getmembers(self.rule, lambda member: isinstance(member, Real)))

    def _stretched(self, by: float) -> dict[str, Any]:
        """Both ends of each of its own ranges move out by a share of it, but never across zero."""
        ranges = {}
        for name in self.free:
            prior = self.priors[name]
            if isinstance(prior, Uniform) and name not in self.default_parameters():
                low, high = prior.from_unit(np.array([-by, 1 + by])).tolist()
                ranges[name] = (
                    prior.low if low <= 0 <= prior.low else low,
                    prior.high if prior.high <= 0 <= high else high,
                )
        return ranges

    def _check_names(self) -> None:
        """Refuse a name with two meanings, or with none."""
        code, others = self.code, {*self.rule.priors, *self.class_constants, *self.code.assigned}
        for name in self.rule.inputs:
            self.require(
                name.isidentifier() and name != FORCING and not {name, name + AT_END} & others,
                f"the input {name!r} needs a name that no prior, constant or state has",
            )
        for name in code.assigned:
            self.require(
                name in code.read or name in CURVES,
                f"self.{name} is assigned but never read. Check its spelling, or remove it",
            )
        self.require(
            code.triggers or "volume" in code.assigned,
            "its step must return True or False, or else assign self.volume",
        )


class _Runner:
    def __init__(self, model: RuleModel, grid: Grid, curves: list[Output]) -> None:
        self._model, self._grid, code = model, grid, model.code
        self._curves = [name for name in curves if name in code.assigned]
        self._substeps = max(math.ceil(grid.step / model.rule.longest_step - 1e-9), 1)
        inputs = _input_states(model, grid, self._substeps)
        self._mixtures = [mixture for mixture in inputs.values() if mixture]
        terms = [
            (target, row)
            for target, mixture in enumerate(inputs.values())
            for row in (mixture.rows if mixture else ())
        ]
        self._targets = np.array([target for target, _ in terms], np.int64)
        steps = len(grid.age) * self._substeps
        self._series = np.reshape([row for _, row in terms], (-1, steps)).T.copy()
        self._constants = model.class_constants | _computed_constants(model, grid)
        # The rule may read its inputs' parameters too, unless it has another use for their names.
        shadowed = {*self._constants, *code.assigned} & set(model.default_parameters())
        self._parameters = [name for name in model.priors if name in code.read - shadowed]
        seed = [NOISE_SEED] if code.random else []
        names = [*inputs, *self._parameters, *self._constants, *code.assigned, *seed]
        self._names = tuple(dict.fromkeys(names))
        self._loop = compiled_loop(model.rule, self._names)

    def __call__(self, draws: Draws, guide: Guide | None) -> Runs:
        grid, name = self._grid, self._model.name
        values: dict[str, Any] = {NOISE_SEED: draws.seed, **self._constants}
        values |= {parameter: draws[parameter] for parameter in self._parameters}
        states = np.zeros((len(self._names), draws.count))
        for row, state in enumerate(self._names):
            states[row] = values.get(state, 0)
        weights = [weight for mixture in self._mixtures for weight in mixture.weights(draws)]
        masks = np.zeros((grid.words, draws.count), np.uint32)
        history = np.empty((len(self._curves), len(grid.age), draws.count))
        try:
            self._loop(
                states,
                np.array(weights, float).reshape(-1, draws.count),
                self._series,
                self._targets,
                grid.age,
                grid.step / self._substeps,
                self._substeps,
                masks,
                np.array([self._names.index(curve) for curve in self._curves], np.int64),
                history,
            )
        except Exception as error:
            raise InputError(f"{name} failed while running: {error!r}.") from error
        broken = np.isnan(states).any(axis=1)
        if broken.any():
            raise InputError(
                f"{name}: self.{self._names[broken.argmax()]} became NaN for some draws, so their"
                " runs mean nothing. Look for 0 / 0, or the root or logarithm of a negative number."
            )
        curves = dict(zip(self._curves, history, strict=True))
        if "threshold" in curves:  # a step's threshold shows in the state that the next one finds
            last = states[self._names.index("threshold")]
            curves["threshold"] = np.vstack([curves["threshold"][1:], last])
        triggers = masks if self._model.code.triggers else None
        return Runs(triggers, curves.get("volume"), curves.get("threshold"))


def _input_states(model: RuleModel, grid: Grid, substeps: int) -> dict[str, Mixture | None]:
    """The states that the loop fills before each step. The first is the forcing f, or zero."""
    states: dict[str, Mixture | None] = {"_forcing": None}
    for name, source in model.inputs.items():
        mixture = partial(Mixture, source, model.priors, grid, substeps=substeps)
        states["_forcing" if name == FORCING else name] = mixture()
        if name != FORCING and name + AT_END in model.code.read:
            states[name + AT_END] = mixture(at_end=True)
    return states


def _computed_constants(model: RuleModel, grid: Grid) -> dict[str, float]:
    def compute() -> dict[str, float]:
        series = (each.standard_rows(grid.standard)[0] for each in model.series)
        return {name: float(value) for name, value in model.rule.constants(*series).items()}

    try:
        constants, again = compute(), compute()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{model.name}.constants failed: {error!r}.") from error
    model.require(
        repr(constants) == repr(again),
        "its constants are random, which the seed does not control. Give such a number a prior",
    )
    return constants


def _source_hash(code: RuleCode) -> str:
    functions = code.users_functions or [code.methods["step"]]
    files = dict.fromkeys(Path(function.__code__.co_filename) for function in functions)
    if all(file.is_file() for file in files):
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    methods = tuple(method.__code__ for _, method in sorted(code.methods.items()))
    return hashlib.sha256(marshal.dumps(methods)).hexdigest()
