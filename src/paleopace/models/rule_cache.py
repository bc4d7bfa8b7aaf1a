"""All that a built-in rule's compiled loop is made from, by which the disk cache knows it."""

import hashlib
import inspect
from numbers import Real
from pathlib import Path
from types import FunctionType

from paleopace.models.published import PUBLISHED
from paleopace.models.rule import Rule
from paleopace.models.rule_code import RuleCode

_FOLDER = Path(__file__).parent
_FILES = sorted([*_FOLDER.glob("rule*.py"), *_FOLDER.glob("published/*.py")])
_FILES_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()


def built_in_source(rule: type[Rule], code: RuleCode) -> object | None:
    """A value whose repr changes with the rule's code, or None if any of that code is a user's.

    Priors and class constants are not part of it: they are passed to the loop at each call.
    """
    if rule not in PUBLISHED.values() or code.users_functions:
        return None
    methods = {name: method.__qualname__ for name, method in code.methods.items()}
    return rule.__name__, _FILES_HASH, methods, [_as_loaded(each) for each in code.functions]


def _as_loaded(function: FunctionType) -> object:
    """Its bytecode, and the numbers that Numba freezes into it, whichever file defines them."""
    code, used = function.__code__, inspect.getclosurevars(function).globals
    numbers = {name: value for name, value in used.items() if isinstance(value, Real)}
    return code.co_code, code.co_consts, code.co_names, sorted(numbers.items())
