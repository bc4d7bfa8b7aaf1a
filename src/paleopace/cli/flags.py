"""Flags that commands share, declared once.

Each group is a function: its parameters are the flags, and it returns the keywords of the Python
call. Flags that were not given are left out, so that each default is written in one place.
"""

import inspect
from collections.abc import Callable
from typing import Any

from typer import Option

Keywords = dict[str, Any]
Group = Callable[..., Keywords]


def flag(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def with_flags(**groups: tuple[Group, ...]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace each named parameter of a command by the flags of its groups."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        flags = {g: inspect.signature(g).parameters for members in groups.values() for g in members}

        def expanded(**given: Any) -> None:
            for target, members in groups.items():
                parts = [g(**{name: given.pop(name) for name in flags[g]}) for g in members]
                given[target] = {k: v for part in parts for k, v in part.items() if v is not None}
            command(**given)

        parameters = own + [p for members in flags.values() for p in members.values()]
        expanded.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
        )
        expanded.__annotations__ = {p.name: p.annotation for p in parameters}
        expanded.__name__, expanded.__doc__ = command.__name__, command.__doc__
        return expanded

    return decorate
