"""The commands that score models on events."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import paleopace as pp
from paleopace.cli.flags import Keywords, flag, with_flags
from paleopace.cli.input_flags import (
    EVENTS,
    OneSet,
    SeveralSets,
    detecting_flags,
    whole_record_flags,
)
from paleopace.cli.options import (
    OUTPUT,
    STUDY,
    figure_flag,
    format_flags,
    model_detail_flags,
    reference_flags,
    sampling_flags,
)
from paleopace.cli.output import note, present, save_plot, working
from paleopace.cli.tables import table_attribute, table_flag
from paleopace.core.errors import InputError

app = Typer()
Scheduler = Annotated[
    str | None, flag("Sampling", "Run on the Dask cluster at this address.", metavar="ADDRESS")
]
AllRows = Annotated[bool, flag("Output", "Print every model, not only the leading ones.", "--all")]


@app.command()
@with_flags(options=(*STUDY, reference_flags), shown=OUTPUT)
def compare(
    events: SeveralSets,
    options: Keywords,
    shown: Keywords,
    table: Annotated[str, table_flag("compare")] = "ranking",
    all_rows: AllRows = False,
) -> None:
    """Rank pacing models on termination ages or a whole record, and say whether they were paced."""
    table = table_attribute(table, "compare")
    if table == "pacing" and options.get("likelihood", "").lower() == "paper":
        raise InputError(
            "The paper's likelihood gives no verdict on pacing, so it has no such table."
        )
    with working():
        present(pp.compare(events, **options), table=table, all_rows=all_rows, **shown)


@app.command()
@with_flags(options=(*EVENTS, whole_record_flags, model_detail_flags, sampling_flags), shown=OUTPUT)
def posterior(
    events: OneSet,
    options: Keywords,
    shown: Keywords,
    model: Annotated[str, flag("Models", "Such as PT/100kyr or mine.py:MyModel.", metavar="NAME")],
    marginal: Annotated[
        str | None, Option(help="Also map the marginal likelihood over these.", metavar="X,Y")
    ] = None,
    bins: Annotated[int, Option(help="Cells along each side of that map.")] = 25,
    table: Annotated[str, table_flag("posterior")] = "parameters",
    plot_fit: Annotated[
        Path | None, figure_flag("Save the fit to the events or the record.")
    ] = None,
    plot_marginal: Annotated[Path | None, figure_flag("Save the map of --marginal.")] = None,
    save_ages: Annotated[
        Path | None,
        flag("Output", "Save a record's tuned ages, for --age-ensemble.", metavar="FILE.csv"),
    ] = None,
) -> None:
    """The posterior of one model's parameters, and its fit. --plot saves the corner plot."""
    table = table_attribute(table, "posterior")
    if marginal is None and (plot_marginal or table == "marginal"):
        raise InputError("Choose the map's two parameters, as with --marginal t0,tau.")
    _check_posterior_table(table, "record" in options)
    if save_ages:
        _check_ages_file(save_ages, events, options)
    with working():
        result = pp.posterior(events, model, marginal=marginal, bins=bins, **options)
        present(result, table=table, **shown)
        if save_ages:
            result.save_ages(save_ages)
        save_plot(result.plot_fit, plot_fit)
        save_plot(result.plot_marginal, plot_marginal)


def _check_posterior_table(table: str, of_record: bool) -> None:
    if of_record and table in ("events", "skipped", "density"):
        raise InputError(f"--table {table} is for a list of events. For a record, try --table fit.")
    if not of_record and table in ("ages", "fit", "noise", "pacing"):
        raise InputError(f"--table {table} needs --record.")


def _check_ages_file(path: Path, source: str, options: Keywords) -> None:
    from paleopace.detection.detection import not_an_input
    from paleopace.io.tuned_ages import ages_path

    if "record" not in options:
        raise InputError("--save-ages needs --record.")
    inputs = (Path(each).expanduser() for each in (source, options.get("age_ensemble")) if each)
    not_an_input(ages_path(path), tuple(inputs))


@app.command()
@with_flags(options=(*STUDY, reference_flags, detecting_flags), shown=OUTPUT)
def sensitivity(
    events: OneSet,
    options: Keywords,
    shown: Keywords,
    variant: Annotated[
        list[str] | None,
        Option(
            help="Only these of lag, hlarge, hsmall, alarge, asmall, blarge, bsmall, phi, anti, wide,"
            " narrow, likelihood, window, shift, without, detector. With --record: bin, sigma,"
            " correlation, window, the models' priors, scalelarge, linelarge, notrend, memorysmall,"
            " noiselarge.",
            metavar="NAMES",
        ),
    ] = None,
    table: Annotated[str, table_flag("sensitivity")] = "variants",
) -> None:
    """Repeat a comparison with other priors and windows, shifted ages, and each event left out.

    Given a record, it finds the events, and also varies the detector's settings. With --record,
    it scores the whole record, and varies the bin, the age errors, the window and the priors.
    """
    table = table_attribute(table, "sensitivity")
    with working():
        present(pp.sensitivity(events, variants=variant, **options), table=table, **shown)


@app.command()
@with_flags(options=STUDY, shown=OUTPUT)
def discriminate(
    options: Keywords,
    shown: Keywords,
    events: Annotated[
        str | None,
        Argument(
            metavar="[EVENTS]",
            help="Simulate sets with the window and errors of these events, or give --window and"
            " --sigma. With neither, it is the paper's Figure 8.",
        ),
    ] = None,
    n: Annotated[
        int | None, Option("-n", help="Sets from each model. Default: 50, or 10 with --record.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """How often does the true model win on simulated events or records?"""
    with working(), _cluster(scheduler) as executor:
        present(pp.discriminate(events, n=n, executor=executor, **options), **shown)


@app.command()
@with_flags(options=STUDY, shown=OUTPUT)
def calibrate(
    events: OneSet,
    options: Keywords,
    shown: Keywords,
    n: Annotated[
        int | None,
        Option("-n", help="The number of surrogates. Default: 1000, or 39 with --record."),
    ] = None,
    component: Annotated[
        str | None,
        Option(help="Replace only this one.", metavar="obliquity|precession|eccentricity"),
    ] = None,
    table: Annotated[str, table_flag("calibrate")] = "models",
    scheduler: Scheduler = None,
) -> None:
    """How often does forcing from the wrong epoch score as well as the real one?

    For a tuned record: how often does an unforced record that was tuned too?
    """
    table = table_attribute(table, "calibrate")
    with working(), _cluster(scheduler) as executor:
        result = pp.calibrate(events, n=n, component=component, executor=executor, **options)
        if not hasattr(result, table):
            note("Only the calibration of a tuned record has a verdict. Here are its models.")
            table = "table"
        present(result, table=table, **shown)


@app.command()
@with_flags(options=EVENTS, shown=OUTPUT)
def rayleigh(
    events: OneSet,
    options: Keywords,
    shown: Keywords,
    null_threshold: Annotated[
        float | None,
        Option(help="The random walk's threshold. Default: 90, or to suit the spacing."),
    ] = None,
    solution: Annotated[str, Option(help="The orbital solution.", metavar="NAME")] = "La2004",
    seed: Annotated[int, Option(help="The random seed.")] = 0,
) -> None:
    """Huybers & Wunsch's test of whether events keep a phase to each orbital element."""
    if options.get("extra_forcings"):
        raise InputError(
            "The phase test is of the three orbital elements, and takes no forcing file."
        )
    with working():
        result = pp.rayleigh(
            events, null_threshold=null_threshold, solution=solution, seed=seed, **options
        )
        present(result, **shown)


@app.command()
@with_flags(options=(*STUDY, reference_flags), shown=(format_flags,))
def report(
    events: OneSet,
    options: Keywords,
    shown: Keywords,
    output: Annotated[
        Path, flag("Output", "The page to write.", "--output", "-o", metavar="FILE.html")
    ],
    n: Annotated[
        int | None,
        Option("-n", help="The number of surrogates. Default: 200, or 39 with --record."),
    ] = None,
) -> None:
    """Every analysis of one set of events or one record, as one web page."""
    with working():
        present(pp.report(events, output, n=n, **options), **shown)


@app.command()
@with_flags(shown=OUTPUT)
def load(
    file: Annotated[Path, Argument(help="A result saved with -o.")],
    shown: Keywords,
    repeat: Annotated[bool, Option("--repeat", help="Run the analysis again.")] = False,
    table: Annotated[str | None, flag("Output", "Which table to print.", metavar="NAME")] = None,
    all_rows: AllRows = False,
    threads: Annotated[int | None, Option(help="For --repeat. Default: one per core.")] = None,
) -> None:
    """Print a saved result, or repeat its run. A repeat that disagrees ends with status 1."""
    with working():
        saved = pp.load(file)
        table = "table" if table is None else table_attribute(table, saved.analysis)
        result = saved.repeat(threads) if repeat else saved
        present(result, table=table, all_rows=all_rows, **shown)
    if repeat and saved.disagreement(result):
        raise Exit(1)


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs the dask extra: pip install distributed") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
