"""What a `Rule`'s code reads, assigns and calls, found from its bytecode without running it."""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from types import FunctionType
from typing import Any

from paleopace.core.errors import InputError
from paleopace.models.rule import Rule

NOISE_SEED = "_noise_seed"


@dataclass(frozen=True)
class RuleCode:
    """`methods` are `start`, `step` and those that they call. The names are of attributes.

    `functions` are those methods and the compiled helpers that they call.
    """

    methods: dict[str, FunctionType]
    functions: tuple[FunctionType, ...]
    read: frozenset[str]
    assigned: tuple[str, ...]
    takes_forcing: bool
    triggers: bool

    @classmethod
    def of(cls, rule: type[Rule]) -> "RuleCode":
        methods = {name: _method(rule, name) for name in ("start", "step")}
        if not all(methods.values()):
            raise InputError(f"{rule.__name__} needs a method step(self, f, age, dt).")
        functions, read = list(methods.values()), set()
        assigned: dict[str, None] = {}  # a set that keeps its order
        for function in functions:  # the list grows as calls are found
            for name, is_assignment in _attributes(function):
                if is_assignment:
                    assigned[name] = None
                else:
                    read.add(name)
            called = {
                name: _method(rule, name) for name in sorted(read - {*rule.priors, "constants"})
            }
            methods |= {name: method for name, method in called.items() if method}
            for other in (*methods.values(), *_compiled_helpers(function)):
                if other not in functions:
                    functions.append(other)
        step = methods["step"]
        takes_forcing = bool(rule.forcing) or step.__code__.co_argcount != 3
        triggers = _returns_a_value(step)
        return cls(
            methods, tuple(functions), frozenset(read), tuple(assigned), takes_forcing, triggers
        )

    @property
    def random(self) -> bool:
        return NOISE_SEED in self.read

    @property
    def users_functions(self) -> list[FunctionType]:
        """Those of `functions` that are not the package's."""
        return [f for f in self.functions if not str(f.__module__).startswith("paleopace.")]


def _method(rule: type[Rule], name: str) -> Any:
    member = getattr(rule, name, None)
    member = getattr(member, "py_func", member)  # it may already be decorated with numba.njit
    return member if isinstance(member, FunctionType) else None


def _attributes(function: FunctionType) -> Iterator[tuple[str, bool]]:
    """Each attribute that is used, and whether it is assigned. `self.x += 1` is not a use of x."""
    for before, instruction in pairwise(_instructions(function)):
        if instruction.opname == "STORE_ATTR":
            yield instruction.argval, True
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and before.opname != "COPY":
            yield instruction.argval, False


def _compiled_helpers(function: FunctionType) -> list[FunctionType]:
    """The functions decorated with numba.njit that it calls, and to which it may pass `self`."""
    names = inspect.getclosurevars(function)
    used = {**names.globals, **names.nonlocals}.values()
    return [value.py_func for value in used if hasattr(value, "py_func")]


def _returns_a_value(function: FunctionType) -> bool:
    for before, instruction in pairwise(_instructions(function)):
        if instruction.opname == "RETURN_CONST" and instruction.argval is not None:
            return True
        if instruction.opname == "RETURN_VALUE" and (
            before.opname != "LOAD_CONST" or before.argval is not None
        ):
            return True
    return False


def _instructions(function: FunctionType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(function) if each.opname != "EXTENDED_ARG"]
