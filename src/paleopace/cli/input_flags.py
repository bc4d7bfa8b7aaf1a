"""The flags that say how to read a user's events."""

from typing import Annotated

from typer import Argument

from paleopace.cli.flags import Keywords, flag

_EVENTS_HELP = (
    "An events file, or a built-in set: HA, HB, HP, LR04, LRH, DD, MS, ML, HADD, HAMS, HAML."
    " ML-printed and so on are the sets with the paper's misprints."
)
OneSet = Annotated[str, Argument(metavar="EVENTS", help=_EVENTS_HELP)]
SeveralSets = Annotated[list[str], Argument(metavar="EVENTS...", help=_EVENTS_HELP)]


def event_flags(
    window: Annotated[
        tuple[float, float] | None,
        flag("Events", "The span in ka over which the list is complete.", metavar="YOUNG OLD"),
    ] = None,
    dated: Annotated[
        str | None, flag("Events", "What the ages date.", metavar="onset|midpoint|end")
    ] = None,
    gap: Annotated[
        list[tuple[float, float]] | None,
        flag("Events", "A span that the record misses. Repeatable.", metavar="YOUNG OLD"),
    ] = None,
    tuned: Annotated[
        str | None,
        flag("Events", "Whether the ages are orbitally tuned.", metavar="yes|no|unknown"),
    ] = None,
) -> Keywords:
    return {"window": window, "dated": dated, "gaps": gap, "tuned": tuned}


EVENTS = (event_flags,)  # their keywords go to `plan`, and from there to `read_events`
