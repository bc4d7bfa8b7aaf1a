from functools import partial

import numpy as np
import pandas as pd
import pytest
import slow_route
from scipy.integrate import quad
from scoring import problem

import paleopace as pp
from paleopace.core.parallel import run_tasks
from paleopace.inference.evidence import estimate
from paleopace.inference.samplers.forest import Forest, Tree
from paleopace.inference.samplers.weights import Reservoir
from paleopace.inference.settings import Settings

compare = partial(pp.compare, likelihood="paper")
KEY = ["events", "young_ka", "old_ka", "model"]


def test_agrees_with_the_brute_force_reference(reference):
    wanted = reference[reference.forcing != "GPI"]
    ours = pd.concat(
        compare(name, window=(young, old), models=list(rows.model)).table
        for (name, young, old), rows in wanted.groupby(KEY[:3])
    )
    both = wanted.merge(ours, on=KEY, suffixes=("", "_ours"))
    assert len(both) == len(wanted)
    assert both.converged.all()
    assert both.error_ours.max() <= 0.02
    # The reference's Inclination rows use another N-body solution.
    miss = (both.log10_bf_ours - both.log10_bf).abs() - 0.05 * (both.forcing == "Inclination")
    z = miss.clip(lower=0) / np.hypot(both.error, both.error_ours)
    assert np.sqrt((z**2).mean()) <= 1.2
    assert z.max() <= 5


def spread_over_error(name, model, seeds, likelihood="paper", **settings):
    cell = problem(name, model, likelihood)
    runs = run_tasks(
        lambda seed: estimate(cell, Settings(seed=seed, **settings)),
        range(seeds),
    )
    values, errors = np.array([(run.log10_bf, run.error) for run in runs]).T
    return values.mean(), values.std(ddof=1), np.sqrt((errors**2).mean())


@pytest.mark.parametrize(("name", "model"), [("ML", "PT/100kyr"), ("HAML", "Periodic/linear")])
def test_errors_are_honest(reference, name, model):
    seeds = 100
    mean, spread, error = spread_over_error(name, model, seeds)
    known = reference.query("events == @name and model == @model and old_ka != 800").iloc[0]
    assert 0.8 <= spread / error <= 1.2
    assert abs(mean - known.log10_bf) <= 3 * np.hypot(known.error, spread / np.sqrt(seeds))


def test_errors_are_honest_under_the_paired_likelihood():
    _, spread, error = spread_over_error("DD", "PT/100kyr", 100, "paired")
    assert 0.8 <= spread / error <= 1.25


def test_the_same_check_catches_too_few_plain_draws():
    _, spread, error = spread_over_error("HAML", "Periodic/linear", 60, samples=3000)
    assert spread / error > 1.2


def test_a_one_dimensional_evidence_matches_quadrature():
    events = pp.read_events("ML", window=(0, 450))
    model = pp.model("Periodic/100kyr").with_priors(v0=70, h0=92.5)
    ages = np.arange(450.0, -1, -1)
    triggers, _ = slow_route.triggers(ages, np.full(len(ages), 92.5), 70)
    expected = quad(lambda b: np.exp(slow_route.log_ratio(triggers, b, events)), 0, 0.1)[0] / 0.1
    found = estimate(problem(events, model, "paper"), Settings(precision=0.001))
    assert found.log10_bf == pytest.approx(np.log10(expected), abs=4 * found.error)
    assert found.predicted == pytest.approx(len(triggers), abs=0.1)


@pytest.mark.parametrize("likelihood", ["paper", "paired"])
@pytest.mark.parametrize("models", ["PT/100kyr", "PT/100kyr,RandomWalk/41kyr,EPT/41kyr"])
def test_threads_do_not_change_the_digits(models, likelihood):
    options = {"window": (0, 500), "models": models, "likelihood": likelihood}
    one, two, five = (pp.compare("ML", threads=n, **options).evidences for n in (1, 2, 5))
    assert one.equals(two)
    assert one.equals(five)


def test_further_models_change_nothing_and_another_seed_agrees_within_the_errors():
    alone, reseeded, among = (
        compare("ML", **options).table.set_index("model").loc["PT/100kyr"]
        for options in ({"models": "PT/100kyr"}, {"models": "PT/100kyr", "seed": 1}, {})
    )
    assert alone.log10_bf != reseeded.log10_bf
    assert abs(alone.log10_bf - reseeded.log10_bf) < 4 * np.hypot(alone.error, reseeded.error)
    assert alone.equals(among)


def test_a_narrow_peak_at_the_edge_of_the_prior_is_found():
    """A run that the model can only just make carries the evidence for events taken from it."""
    run = pp.simulate("EP/100kyr", {"alpha": 0.001, "h0": 90.2, "a": 21})
    events = pp.Events(run.terminations, 3, window=(0, 1000), dated="midpoint")
    cell = problem(events, "EP/100kyr", "paper")
    plain = estimate(cell, Settings(samples=10_000_000))
    for seed in range(5):
        found = estimate(cell, Settings(seed=seed))
        assert abs(found.log10_bf - plain.log10_bf) < 5 * np.hypot(found.error, plain.error)


def test_plain_sampling_makes_exactly_the_draws_asked_for():
    table = compare("HAML", models="EP/linear,Tilt/41kyr", samples=100_000).table
    assert list(table.draws) == [100_000] * 2
    assert list(table.converged) == [True, False]


def test_a_spent_budget_is_marked_everywhere():
    result = compare("HAML", models="EP/linear,Tilt/41kyr", max_draws=100_000)
    assert result.table.draws.max() <= 100_000
    assert list(result.table.converged) == [True, False]
    assert "provisional" in result.verdict
    assert "? " in repr(result)
    assert any("not converged" in label.get_text() for label in result.plot().get_yticklabels())


@pytest.mark.parametrize(
    ("ages", "sigma", "window", "priors"),
    [
        ([13, 128, 244], 0, (0, 300), {}),
        ([13, 128, 244], 0.01, (0, 300), {"b": 0}),
        ([0, 300], 0, (0, 300), {}),
        ([128], 5, (0, 300), {}),
        ([5, 20, 35], 1, (0, 400), {"b": 0, "h0": (300, 310), "v0": (250, 260)}),
        ([128], 5, (0, 300), {"b": 0.05, "h0": 100, "v0": 3, "a": 20}),
        (np.linspace(5, 5990, 500), 3, (0, 6000), {}),
    ],
)
@pytest.mark.parametrize("likelihood", ["paper", "paired"])
def test_extreme_inputs_give_a_number_and_an_error(ages, sigma, window, priors, likelihood):
    events = pp.Events(ages, sigma, window=window, dated="midpoint")
    result = estimate(
        problem(events, "Tilt/100kyr", likelihood, priors), Settings(max_draws=100_000)
    )
    assert np.isfinite(result.log10_bf)
    assert 0 < result.error < np.inf
    if result.converged and len(ages) < 10:
        plain = estimate(
            problem(events, "Tilt/100kyr", likelihood, priors), Settings(samples=200_000)
        )
        assert abs(result.log10_bf - plain.log10_bf) <= 4 * np.hypot(result.error, plain.error)


def test_onsets_five_kyr_older_are_the_same_events():
    middle = pp.read_events("ML")
    inner = slice(1, -1)  # away from the window's edges
    tables = [
        compare(
            pp.Events(
                middle.age[inner] + shift, middle.sigma[inner], window=(0, 1000), dated=dated
            ),
            models="PT/100kyr",
            samples=50_000,
        ).table
        for dated, shift in (("onset", 5), ("midpoint", 0), ("end", -5), ("midpoint", 5))
    ]
    onset, midpoint, end, misread = (table.log10_bf[0] for table in tables)
    assert [onset, end] == pytest.approx([midpoint] * 2, abs=0.05)
    assert abs(misread - midpoint) > 0.2


def test_the_proposal_reports_the_density_that_it_draws_from():
    rng = np.random.default_rng(0)
    unit = rng.random((3, 20_000))
    ridge = (unit[0] - unit[1] + 0.1) ** 2 / 0.0002 + (unit[2] - 0.3) ** 2 / 0.005
    trees = [Tree.grown(unit, -ridge, 500, rng) for _ in range(4)]
    assert all(tree.shear.any() for tree in trees)
    points, log_density = Forest(3, trees).draw(800_000, rng)
    assert np.median(log_density) > 2
    weights = np.exp(-log_density)
    assert weights.mean() == pytest.approx(1, abs=0.015)
    assert (points * weights).mean(axis=1) == pytest.approx([0.5] * 3, abs=0.01)


def test_a_reservoir_keeps_the_total_weight():
    rng = np.random.default_rng(0)
    reservoir, total = Reservoir(1, 3000), 0
    for _ in range(20):
        log_weight = 2 * rng.standard_normal(10_000)
        reservoir.add([reservoir.offer(rng.random((1, 10_000)), log_weight, rng)])
        total += np.exp(log_weight).sum()
    assert len(reservoir.log_weight) == 3000
    assert np.exp(reservoir.log_weight).sum() == pytest.approx(total, rel=0.05)
