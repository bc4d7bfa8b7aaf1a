"""The commands that score models on events."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import paleopace as pp
from paleopace.cli.flags import Keywords, with_flags
from paleopace.cli.input_flags import SeveralSets
from paleopace.cli.options import OUTPUT, STUDY
from paleopace.cli.output import present, working

app = Typer()


@app.command()
@with_flags(options=STUDY, shown=OUTPUT)
def compare(events: SeveralSets, options: Keywords, shown: Keywords) -> None:
    """Rank pacing models on termination ages."""
    with working():
        present(pp.compare(events, **options), **shown)


@app.command()
@with_flags(shown=OUTPUT)
def load(
    file: Annotated[Path, Argument(help="A result saved with -o.")],
    shown: Keywords,
    repeat: Annotated[bool, Option("--repeat", help="Run the analysis again.")] = False,
) -> None:
    """Print a saved result, or repeat its run."""
    with working():
        result = pp.load(file)
        present(result.repeat() if repeat else result, **shown)
