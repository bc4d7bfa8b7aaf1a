"""Compiling a `Rule` into a loop over time and draws. Only a built-in one is kept on disk."""

import inspect
import re
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.core.datamodel.models import RecordModel
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic, overload_method, register_model

from paleopace.core.compiled import closure_kernel, uncached_kernel
from paleopace.core.errors import InputError
from paleopace.models.rule import Rule
from paleopace.models.rule_cache import built_in_source
from paleopace.models.rule_code import RuleCode
from paleopace.models.trigger_kernel import WORD

LANES = 128  # draws advanced side by side
_OPTIONS = {"error_model": "numpy", "boundscheck": True, "fastmath": {"contract"}}
_INLINE = numba.njit(inline="always", **_OPTIONS)
_LOCK = threading.Lock()


def compiled_loop(rule: type[Rule], names: tuple[str, ...]) -> Callable[..., None]:
    """loop(states, weights, series, targets, ages, dt, substeps, masks, recorded, history).

    `states` has a row for each name and a column for each draw, and is left at its final values.
    Each age takes so many `substeps` of length `dt`. At substep s, row r is the sum of
    weights[k, draw] * series[s, k] over the neighbouring terms k with targets[k] = r. history[i, t]
    gets row recorded[i] as step t finds it.
    """
    with _LOCK:
        return _compile(rule, names)  # type: ignore[arg-type]  # a class is hashable


@lru_cache(maxsize=64)
def _compile(rule: type[Rule], names: tuple[str, ...]) -> Callable[..., None]:
    code = RuleCode.of(rule)
    state = _state_type(rule, code, names)
    source = built_in_source(rule, code)
    if source:  # compiled only as part of the loop, and so not at all if that is on disk
        start, step = (_INLINE(code.methods[name]) for name in ("start", "step"))
    else:
        start = _checked_method(rule, code, "start", state, ("age", "dt"))
        step = _checked_step(rule, code, state)
    advance = _in_one_form(step, code.takes_forcing)
    fetch, put = _column_movers(state, [names.index(name) for name in code.assigned])

    def loop(
        states: Any,
        weights: Any,
        series: Any,
        targets: Any,
        ages: Any,
        dt: float,
        substeps: int,
        masks: Any,
        recorded: Any,
        history: Any,
    ) -> None:
        own, bits = np.empty((len(states), LANES)), np.empty(LANES, np.uint32)
        for first in range(0, states.shape[1], LANES):
            lanes = min(LANES, states.shape[1] - first)
            for row in range(len(own)):
                for lane in range(lanes):
                    own[row, lane] = states[row, first + lane]
            for s in range(len(ages) * substeps):
                t, part = divmod(s, substeps)
                for k in range(len(weights)):  # fill the inputs
                    total, weight, value = own[targets[k]], weights[k, first:], series[s, k]
                    if k > 0 and targets[k] == targets[k - 1]:
                        for lane in range(lanes):
                            total[lane] += weight[lane] * value
                    else:
                        for lane in range(lanes):
                            total[lane] = weight[lane] * value
                for lane in range(lanes if s == 0 else 0):  # start, once the inputs are filled
                    one = fetch(own, lane)
                    start(one, ages[0], dt)
                    put(own, lane, one)
                for i in range(len(recorded) if part == 0 else 0):  # record whole steps only
                    curve, present = history[i, t, first:], own[recorded[i]]
                    for lane in range(lanes):
                        curve[lane] = present[lane]
                bit, age = np.uint32(1 << t % WORD), ages[t] - part * dt
                for lane in range(lanes):
                    one = fetch(own, lane)
                    bits[lane] = bit if advance(one, one._forcing, age, dt) else 0
                    put(own, lane, one)
                word = masks[t // WORD, first:]
                for lane in range(lanes):
                    word[lane] |= bits[lane]
            for row in range(len(own)):
                for lane in range(lanes):
                    states[row, first + lane] = own[row, lane]

    return closure_kernel(loop, (source, names)) if source else uncached_kernel(loop)


def _state_type(rule: type[Rule], code: RuleCode, names: tuple[str, ...]) -> Any:
    """The type of `self`: a record of numbers, with the rule's helper methods."""
    state_class: Any = type(f"{rule.__name__}State", (numba.types.Record,), {})
    register_model(state_class)(RecordModel)
    for name, method in code.methods.items():
        if name not in names:
            _add_method(state_class, name, method, inspect.getattr_static(rule, name))
    fields = [(name, {"type": numba.float64, "offset": 8 * i}) for i, name in enumerate(names)]
    return state_class(fields, 8 * len(names), True)


def _add_method(state_class: Any, name: str, method: Any, declared: Any) -> None:
    if isinstance(declared, staticmethod):
        static = numba.njit(method, forceinline=True, **_OPTIONS)

        def method(self: Any, *arguments: Any) -> Any:
            return static(*arguments)

    def choose(*arguments: Any, **keywords: Any) -> Any:
        return method

    # Numba binds a call's arguments by this signature.
    vars(choose)["__signature__"] = inspect.signature(method)
    options = {"forceinline": True, **_OPTIONS}
    overload_method(state_class, name, strict=False, jit_options=options)(choose)


def _checked_step(rule: type[Rule], code: RuleCode, state: Any) -> Any:
    arguments = ("f", "age", "dt") if code.takes_forcing else ("age", "dt")
    step = _checked_method(rule, code, "step", state, arguments)
    returned = step.nopython_signatures[0].return_type
    if code.triggers and returned != numba.boolean:
        raise InputError(
            f"{rule.__name__}.step must return True or False on every path, not {returned}."
        )
    return step


def _in_one_form(step: Any, takes_forcing: bool) -> Any:
    """advance(self, f, age, dt) -> triggered, whichever of its forms the rule's step has."""

    def advance(self: Any, f: float, age: float, dt: float) -> bool:
        return bool(step(self, f, age, dt))

    def advance_without_forcing(self: Any, f: float, age: float, dt: float) -> bool:
        return bool(step(self, age, dt))

    return numba.njit(advance if takes_forcing else advance_without_forcing, inline="always")


def _column_movers(state: Any, assigned: list[int]) -> tuple[Any, Any]:
    """fetch(table, lane) copies a column into a record, and put(table, lane, record) its changes back.

    The record ends up in registers, so LLVM can vectorise a rule with branches across draws.
    """

    def cells(
        context: Any, builder: Any, signature: Any, arguments: Any, record: Any, row: int
    ) -> Any:
        table = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = builder.add(arguments[1], arguments[1].type(row * LANES))
        field = cgutils.gep(builder, builder.bitcast(record, table.type), row)
        return builder.gep(table, [place]), field

    @intrinsic
    def fetch(_: Any, table: Any, lane: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            record = cgutils.alloca_once(builder, context.get_data_type(state))
            for row in range(len(state.fields)):
                cell, field = cells(context, builder, signature, arguments, record, row)
                builder.store(builder.load(cell), field)
            return record

        return state(table, numba.int64), generate

    @intrinsic
    def put(_: Any, table: Any, lane: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            for row in assigned:
                cell, field = cells(context, builder, signature, arguments, arguments[2], row)
                builder.store(builder.load(field), cell)

        return numba.void(table, numba.int64, record), generate

    return fetch, put


def _checked_method(
    rule: type[Rule], code: RuleCode, name: str, state: Any, arguments: tuple[str, ...]
) -> Any:
    where, method = f"{rule.__name__}.{name}", code.methods[name]
    if method.__code__.co_argcount != 1 + len(arguments):
        raise InputError(f"{where} must be written as {name}(self, {', '.join(arguments)}).")
    signature = (state, *(numba.float64 for _ in arguments))
    try:
        compiled = numba.njit(signature, inline="always", **_OPTIONS)(method)
    except (NumbaError, UnsupportedBytecodeError, KeyError, TypeError) as error:
        raise InputError(
            f"{where} cannot be compiled{_place_and_cause(error)}. A rule may use numbers, if, math,"
            " NumPy functions, its own methods, and functions decorated with numba.njit."
        ) from None
    if "_random_state" in compiled.inspect_llvm(signature):  # how Numba reaches its generators
        raise InputError(
            f"{where} draws from np.random or random, which the seed does not control. Call"
            " self.random_normal() or self.random_uniform() instead."
        )
    return compiled


def _place_and_cause(error: Exception) -> str:
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    # Numba reports an unknown field of a record as a KeyError, which a helper's failure quotes.
    unknown = re.search(r"KeyError(?:: |\()'(\w+)'", f"{error!r} {text}")
    if unknown:
        return f": self.{unknown[1]} is not a prior, an input, a constant, or assigned anywhere"
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next(line for line in lines if not line.startswith("Failed in"))
    place = re.search(r'File "(.*?)", line (\d+)', text)
    return f"{f' ({place[1]}, line {place[2]})' if place else ''}: {cause.rstrip('.:')}"
