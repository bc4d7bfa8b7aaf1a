"""Agreement with the references, and whether the reported errors are honest.

Names given as arguments choose some of the checks.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from cells import cell

import paleopace as pp
from paleopace.analyses.planning import plan
from paleopace.analyses.simulated_sets import simulated_events, template
from paleopace.analyses.variants import varied_cases
from paleopace.core.parallel import run_tasks
from paleopace.forcing.catalogue import DEFAULT_FORCINGS
from paleopace.inference.evidence import estimate
from paleopace.inference.settings import Settings
from paleopace.inference.study import evidences
from paleopace.io.paper_sets import HYBRIDS, STACKS

DATA = Path(__file__).parents[1] / "tests/data"
LIKELIHOODS = ("paper", "paired")
SEEDS, UNSEEN, SURROGATES, SETS = 100, 100, 120, 3
REPEATED = [
    ("HAML", "Precession/sigmoid", {}),
    ("HADD", "PT/linear", {}),
    ("HAML", "RandomWalk/sigmoid", {}),
    ("ML", "PT/100kyr", {}),
    ("ML", "RandomWalk/100kyr", {}),
    ("ML", "PT/100kyr", {"age_correlation": 200}),
]


def run(problems, first_seed=0, **settings):
    """Each with its own seed."""
    results = run_tasks(
        lambda i: estimate(problems[i], Settings(seed=first_seed + i, **settings)),
        range(len(problems)),
    )
    return pd.DataFrame(map(vars, results))


def rms(values):
    return np.sqrt((values**2).mean())


def difference(ours, other):
    miss = ours["log10_bf"] - other["log10_bf"]
    z = miss / np.hypot(ours["error"], other["error"])
    return (
        f"{len(z)} cells, rms {rms(z):.2f} combined errors, {(z.abs() > 4).sum()} over 4,"
        f" largest {z.abs().max():.1f}; largest in log10 {miss.abs().max():.3f}"
    )


def agreement():
    paper = pd.read_csv(DATA / "reference_bayes_factors.csv")
    paper = paper[~paper["forcing"].isin(["GPI", "Inclination"])].reset_index()
    paper["model"] = paper["forcing"] + "/" + paper["threshold"]
    for likelihood, known in (
        ("paper", paper),
        ("paired", pd.read_csv(DATA / "reference_paired.csv")),
    ):
        problems = [
            cell(row.events, row.model, likelihood, window=(row.young_ka, row.old_ka))
            for row in known.itertuples()
        ]
        print(f"{likelihood}, against the reference: {difference(run(problems), known)}")


def spread():
    cells = [(*each, likelihood, SEEDS) for each in REPEATED for likelihood in LIKELIHOODS]
    cells += [("ML", "Renewal", {}, "paired", SEEDS), ("HAMS", "EP/sigmoid", {}, "paired", 32)]
    for name, model, options, likelihood, seeds in cells:
        ours = run([cell(name, model, likelihood, **options)] * seeds)
        ratio = ours["log10_bf"].std() / rms(ours["error"])
        print(
            f"{model} on {name}, {likelihood} {options or ''}: spread over error {ratio:.2f}",
            flush=True,
        )


def large_job():
    """The eight 2 Myr sets together, with two seeds."""
    for likelihood in LIKELIHOODS:
        first, second = (
            pp.compare(STACKS + HYBRIDS, likelihood=likelihood, seed=seed).cells for seed in (0, 1)
        )
        both = pd.concat([first, second])
        print(
            f"{likelihood}, one large job: {difference(first, second)}; largest error {both['error'].max():.3f};"
            f" {(~both['converged']).sum()} unconverged",
            flush=True,
        )


def unseen():
    """Events from one random model, scored by another, against a run to an error of 0.005."""
    rng = np.random.default_rng(2027)

    def random_name():
        return f"{rng.choice(DEFAULT_FORCINGS)}/{rng.choice(['100kyr', '100kyr', '41kyr'])}"

    for likelihood in LIKELIHOODS:
        problems = []
        for _ in range(UNSEEN):
            start = rng.integers(0, 4000)
            like = template((start, start + rng.integers(500, 1300)), rng.uniform(2, 10))
            truth = plan(like, {"models": random_name(), "likelihood": likelihood}).cases[0]
            events = simulated_events(truth.candidates[0], like, 1.0, rng)
            problems.append(cell(events, random_name(), likelihood))
        long = run(problems, 10**6, precision=0.005)
        print(f"{likelihood}, unseen: {difference(run(problems), long)}", flush=True)


def rough_values():
    """Jobs with rough values, beside the same jobs in full. A finer precision turns them off."""
    for likelihood in LIKELIHOODS:
        rough, full = (
            pp.calibrate("DD", n=SURROGATES, likelihood=likelihood, precision=each)
            for each in (0.02, 0.0199)
        )
        real = rough.null["model"].map(rough.real.set_index("model")["log10_bf"])
        wrong = (rough.null["log10_bf"] >= real) != (full.null["log10_bf"] >= real)
        print(
            f"calibrate DD, {likelihood}: {difference(rough.null, full.null)}; {wrong.sum()} changed sides"
        )
        print(changes(rough.table, full.table, ["p_value", "null_q95", "null_over_10"]), flush=True)
    rough, full = (
        pp.discriminate("HAML", n=SETS, thresholds="sigmoid", likelihood="paper", precision=each)
        for each in (0.02, 0.0199)
    )
    print(f"discriminate HAML, paper: {difference(rough.cells, full.cells)}")
    print(
        changes(rough.table, full.table, ["wins", "decisive", "ruled_out", "log10_bf"]), flush=True
    )


def rough_variants():
    """A sensitivity analysis with rough values for the models far behind, beside the same in full."""
    rough, full = (
        pp.sensitivity("HAML", variants="hlarge,shift", precision=each) for each in (0.02, 0.0199)
    )
    far = rough.cells["rough"]
    print(f"sensitivity HAML, paired: {difference(rough.cells[far], full.cells[far])}")
    same = (
        rough.summary[["leader", "joins", "leaves"]] == full.summary[["leader", "joins", "leaves"]]
    )
    print(f"{(~same).any(axis=1).sum()} of {len(same)} variants have other leaders")
    print(changes(rough.summary, full.summary, ["log10_ratio"]), flush=True)


def changes(ours, other, columns):
    change = ours[columns] - other[columns]
    return change.agg(["mean", "std", "min", "max"]).round(3).to_string()


def left_out():
    """Reweighted evidences with an event left out, beside fresh ones."""
    for name, models in (("DD", None), ("HA", "PT/sigmoid,Tilt/41kyr")):
        for likelihood in LIKELIHOODS:
            result = pp.sensitivity(name, models=models, likelihood=likelihood, variants="without")
            case = result.study.cases[0]
            varied = varied_cases(case, result.study.likelihood, ["without"], {})
            fresh = evidences([each for _, each in varied], Settings(seed=1), None)
            print(
                f"{name}, {likelihood}, events left out: {difference(result.cells, fresh)}",
                flush=True,
            )


if __name__ == "__main__":
    checks = {
        each.__name__: each
        for each in (agreement, unseen, spread, large_job, rough_values, rough_variants, left_out)
    }
    for name in sys.argv[1:] or checks:
        checks[name]()
