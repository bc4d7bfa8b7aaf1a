"""Thresholds that change in a step or a ramp, and the test that ranks them."""

import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
import slow_route
from hypothesis import assume, given
from hypothesis import strategies as st
from scoring import prior_draws, triggered
from test_figures import faults

import paleopace as pp
from paleopace.analyses.transition_plan import plan_transition
from paleopace.core.spans import Span
from paleopace.inference import change
from paleopace.io.paper_sets import HYBRIDS, STACKS, builds_in_transition
from paleopace.models.grid import Grid

pytestmark = pytest.mark.filterwarnings("ignore::paleopace.ConvergenceWarning")
QUICK = {"samples": 10_000, "precision": 1}


def plain_background(values, age, height="h0"):
    late = values[height]
    early = late * values.get("early", 1)
    if not values.get("length"):
        return np.where(age > values.get("t0", 0), early, late)
    ends = [values["t0"] - values["length"] / 2, values["t0"] + values["length"] / 2]
    return np.interp(age, ends, [late, early])


@given(
    st.sampled_from(["Periodic", "Tilt", "PT", "EPT", "CMF"]),
    st.sampled_from(["constant", "step", "ramp"]),
    st.sampled_from([{}, {}, {"t0": 600}, {"length": (0, 3)}, {"length": 0}, {"early": (1, 3)}]),
    st.builds(
        lambda young, length: Span(young, young + length), st.floats(0, 500), st.floats(600, 1500)
    ),
    st.sampled_from([1, 1, 0.5, 0.3, 2]),
    st.integers(0, 2**32),
)
def test_triggers_match_a_plain_simulation(forcing, threshold, changes, window, step, seed):
    model, grid = pp.model(f"{forcing}/{threshold}"), Grid.over(window, step)
    model = model.with_priors(**{name: x for name, x in changes.items() if name in model.priors})
    draws = prior_draws(model, 70, seed)
    table, compared = triggered(model, grid, draws), 0
    for draw in (0, 17, 63, 64, 69):
        values = {name: column[draw] for name, column in draws.items()}
        background = plain_background(values, grid.age)
        limits = background + slow_route.threshold(model, values | {"h0": 0}, grid)
        expected, nearest = slow_route.triggers(grid.age, limits, values["v0"] * background[0])
        if nearest > 2e-3:  # single precision may break a closer tie either way
            np.testing.assert_allclose(grid.age[table[draw]], expected)
            compared += 1
    assume(compared)


def test_a_step_has_come_at_its_own_age():
    def triggers(t0):
        values = {"v0": 0, "h0": 99, "early": 0.5, "t0": t0}
        return pp.simulate("Periodic/step", values, window=(800, 1000)).terminations + 5

    assert list(triggers(949.99)) == [840, 950]
    assert list(triggers(950)) == [900]


@pytest.mark.parametrize("name", ["Periodic/ramp", "RandomWalk/ramp", "RandomWalk/step"])
def test_a_run_starts_at_a_share_of_its_threshold_and_follows_it(name):
    values = {"v0": 0.25, "h0": 100, "early": 0.4, "t0": 900}
    values |= {"length": 500} if "ramp" in name else {}
    run = pp.simulate(name, values, window=(0, 2000))
    np.testing.assert_allclose(run.table.threshold, plain_background(values, run.table.age_ka))
    assert run.table.volume.iloc[-1] == pytest.approx(10)
    cycles = np.diff(run.terminations)
    assert cycles[:4].mean() > 1.5 * cycles[-8:].mean()


@pytest.mark.parametrize(
    ("start", "end", "early"),
    [(935, 495, 0.4), (825, 605, 0.4), (2000, 0, 0.42), (2290, 546, 0), (509, 69, 0.4)],
)
def test_both_families_priors_hold_the_published_ramps(start, end, early):
    for name in ("PT/ramp", "Leloup2022Ramp"):
        priors = pp.model(name).priors
        for key, value in {"t0": (start + end) / 2, "length": start - end, "early": early}.items():
            assert priors[key].low <= value <= priors[key].high


@pytest.mark.parametrize("family", ["sawtooth", "Leloup2022"])
def test_only_the_change_tells_the_three_models_apart(family):
    none, step, ramp = plan_transition("HA", family, None, {})[0].cases[0].models
    assert none.priors.items() < step.priors.items() < ramp.priors.items()
    assert set(ramp.priors) - set(none.priors) == {"early", "t0", "length"}


@pytest.mark.parametrize("kind", ["Step", "Ramp"])
def test_leloups_threshold_follows_the_same_course(kind):
    values = {"V0": 5, "early": 0.4, "t0": 900} | ({"length": 500} if kind == "Ramp" else {})
    changing = pp.simulate(f"Leloup2022{kind}", values, window=(0, 2000)).table
    constant = pp.simulate("Leloup2022", {"V0": 5}, window=(0, 2000)).table
    expected = plain_background(values, changing.age_ka, "V0") - 5
    np.testing.assert_allclose(changing.threshold - constant.threshold, expected, atol=1e-9)


@pytest.mark.parametrize("t2", [900, 1100])
def test_a_step_has_come_at_its_own_age_in_every_model(t2):
    def threshold(model, values):
        table = pp.simulate(model, values, window=(899, 901)).table
        return table.threshold.to_numpy()  # youngest first

    assert list(threshold("Pollak2026", {"v01": 20, "v02": 100, "t1": 900, "t2": t2})) == [
        100,
        100,
        20,
    ]
    step = {"early": 0.2, "t0": 900}
    assert list(threshold("Periodic/step", step | {"h0": 100})) == [100, 100, 20]
    ramp = threshold("Leloup2022Ramp", step | {"V0": 5, "length": 0})
    assert ramp - threshold("Leloup2022", {"V0": 5}) == pytest.approx([0, 0, -4])


def planted(threshold, old=2000, **values):
    run = pp.simulate(f"Periodic/{threshold}", {"v0": 0.5, "h0": 100} | values, window=(0, old))
    return pp.Events(run.terminations, 4, window=(0, old), dated="midpoint", tuned="no")


KNOWN = {"v0": 0.5, "h0": (95, 105), "missed": 0.1, "b": 0.1, "offset": 0, "width": 10}


@pytest.fixture(scope="module")
def abrupt():
    events = planted("step", early=0.4, t0=1000)
    return pp.transition(events, forcing="Periodic", priors=KNOWN, max_draws=100_000, threads=1)


def test_a_planted_step_is_found_and_dated(abrupt):
    assert list(abrupt.table.kind) == ["abrupt", "gradual", "no change"]
    assert set(abrupt.table.verdict) == {"abrupt"}
    row = abrupt.table.iloc[0]
    assert 900 < row.start_q05 < 1000 < row.start_q95 < 1100
    assert abrupt.timing.constrained.all()
    assert "changed abruptly" in abrupt.verdict
    band = abrupt.threshold.query("kind == 'average'").set_index("age_ka")["median"]
    assert [band[2000], band[0]] == pytest.approx([40, 100], abs=2)


def test_a_planted_ramp_is_found_and_its_start_may_lie_outside():
    events = planted("ramp", early=0.3, t0=1400, length=1700)
    result = pp.transition(events, forcing="Periodic", priors=KNOWN, max_draws=100_000)
    assert result.decision.verdict[0] == "gradual"
    start, end = result.timing.query("kind == 'gradual'").itertuples()
    assert start.q05_ka < 2250 < start.q95_ka
    assert end.q05_ka < 550 < end.q95_ka
    assert start.outside > 0.5 > end.outside
    assert "may lie outside 0-2000 ka" in " ".join(repr(result).split())


def test_evidence_and_ages_match_a_sum_over_a_grid():
    """Plain runs and every pairing, on few events."""
    events = pp.Events([60, 330, 590, 760, 900], 25, window=(0, 1000), dated="midpoint")
    values = {"v0": 0.5, "h0": 250, "early": 0.5, "length": 600}
    values |= {"missed": 0.1, "b": 0.1, "offset": 0, "width": 10}
    priors = values | {"v0": (0.5, 0.5001), "t0": (100, 900)}
    result = pp.transition(events, forcing="Periodic", priors=priors, precision=0.01, step=5)
    ages, centres = np.arange(1000.0, -1, -5), np.arange(102.5, 900, 5)

    @cache
    def of_run(terminations):
        return math.exp(slow_route.paired_log_ratio(terminations, values, events))

    def likelihood(length, t0):
        limits = plain_background(values | {"length": length, "t0": t0}, ages)
        return of_run(tuple(slow_route.triggers(ages, limits, 0.50005 * limits[0])[0] - 5))

    step, ramp = (np.array([likelihood(length, t0) for t0 in centres]) for length in (0, 600))
    rows = result.table.set_index("kind")
    assert rows.log10_bf["abrupt"] == pytest.approx(math.log10(step.mean()), abs=0.04)
    assert rows.log10_bf["gradual"] == pytest.approx(math.log10(ramp.mean()), abs=0.04)
    assert rows.log10_ratio["abrupt"] == rows.log10_bf["abrupt"] - rows.log10_bf["no change"]
    for point, shift in (("start", 300), ("end", -300)):
        age, weight = np.append(centres, centres + shift), np.append(step, ramp)
        row = result.timing.set_index(["kind", "point"]).loc["average", point]
        below = [
            np.average(np.clip((x - age) / 5 + 0.5, 0, 1), weights=weight)  # cells are 5 kyr wide
            for x in row[["q05_ka", "median_ka", "q95_ka"]]
        ]
        assert below == pytest.approx([0.05, 0.5, 0.95], abs=0.03)


@pytest.mark.parametrize(
    ("log10_bf", "verdict"),
    [
        ((3, 2, 1.9), "no change"),
        ((0, 5, 3.9), "abrupt"),
        ((0, 3.9, 5), "gradual"),
        ((0, 1.3, 0.4), "abrupt or gradual"),
        ((0, 1.2, 0.4), "undecided"),
        ((0.9, 0, 0), "undecided"),
    ],
)
def test_it_takes_a_factor_of_ten(log10_bf, verdict):
    cells = pd.DataFrame(
        {"kind": change.KINDS, "log10_bf": log10_bf, "error": 0.01, "converged": True}
    )
    assert change.verdict_row(cells, built_in=False)["verdict"] == verdict


def test_ages_that_follow_the_prior_or_crowd_its_edge_are_called_so():
    priors = KNOWN | {"early": 1}
    flat = pp.transition(planted("constant"), forcing="Periodic", priors=priors, **QUICK)
    assert not flat.timing.constrained.any()
    assert "hardly constrain the step's age" in " ".join(repr(flat).split())
    assert "which is not established" in " ".join(repr(flat).split())

    priors = KNOWN | {"early": 0.4, "t0": (100, 990)}
    cut = pp.transition(
        planted("step", early=0.4, t0=1000), forcing="Periodic", priors=priors, **QUICK
    )
    assert cut.timing.query("kind == 'abrupt'").at_edge.all()
    assert "t0 piles up at the upper end" in " ".join(repr(cut).split())


def test_the_lists_that_build_a_transition_in_are_known():
    for name in (*HYBRIDS, "HAML-printed"):
        assert builds_in_transition(pp.read_events(name))
        assert builds_in_transition(pp.read_events(name, window=(990, 2000)))
        assert not builds_in_transition(pp.read_events(name, window=(1000, 2000)))
        assert not builds_in_transition(pp.read_events(name, window=(0, 1000)))
        copy = pp.Events(
            pp.read_events(name).age, 5, window=(300, 1500), dated="end", allow_repeats=True
        )
        assert builds_in_transition(copy)
    for name in STACKS:
        assert not builds_in_transition(pp.read_events(name))
        assert builds_in_transition(pp.read_events(name, only="major", window=(0, 2000)))


def test_a_hybrid_set_is_circular_in_every_output(cli):
    run = cli(
        "transition HADD --window 200 1800 --forcing Periodic --samples 10000 --format csv"
        " -o saved.json --plot figure.png"
    )
    assert set(run.table().verdict) == {change.CIRCULAR}
    assert "are not a finding" in run.err
    loaded = pp.load("saved.json")
    assert set(loaded.timing.verdict) == set(loaded.decision.verdict) == {change.CIRCULAR}
    assert "circular" in loaded.plot()[0].get_title("left")
    assert "In this model" not in repr(loaded)

    pp.posterior("HADD", "Periodic/ramp", **QUICK).save("posterior.json")
    text = " ".join(repr(pp.load("posterior.json")).split())
    assert "This is circular, and not a finding. The transition starts at" in text


def test_a_hybrid_set_is_circular_for_a_model_that_declares_no_transition():
    model = pp.model("Tzedakis2017")
    assert model.transition is None
    result = pp.posterior("HADD", model, priors={"b": 0.1, "missed": 0.2, "width": 5}, **QUICK)
    ranking = pp.compare("HADD", models=model, **QUICK)
    for each in (result, ranking):
        assert " ".join(repr(each).split()).count("neither its kind nor its date is a finding") == 1
    assert "circular" in result.plot_fit()[0].get_title("left").replace("\n", " ")
    assert "circular" not in repr(pp.compare("HA", models=model, **QUICK))


def test_a_posterior_reports_the_start_and_end():
    priors = KNOWN | {"early": 0.4, "length": 400}
    events = planted("ramp", early=0.4, t0=1000, length=400)
    result = pp.posterior(events, "Periodic/ramp", priors=priors, **QUICK)
    medians = result.table.set_index("parameter")["median"]
    assert [medians["start"], medians["end"]] == pytest.approx([1200, 800], abs=40)
    assert f"The transition starts at {medians['start']:.0f} ka" in repr(result)


def test_a_saved_test_reads_and_repeats_the_same(abrupt, tmp_path):
    abrupt.save(tmp_path / "result.json")
    loaded = pp.load(tmp_path / "result.json")
    assert repr(loaded) == repr(abrupt)
    pd.testing.assert_frame_equal(loaded.repeat(threads=2).table, abrupt.table)


def test_the_figure_draws_the_bands_and_fits_a_page(abrupt, monkeypatch):
    upper, _ = abrupt.plot()
    band = abrupt.threshold.query("kind == 'abrupt'")
    [line] = [each for each in upper.lines if each.get_label().startswith("abrupt")]
    np.testing.assert_array_equal(line.get_xydata(), band[["age_ka", "median"]])
    assert faults(upper.figure, monkeypatch) == []


def test_a_step_is_found_in_a_whole_record():
    values = {"v0": 0.5, "h0": 100, "early": 0.4, "t0": 600}
    run = pp.simulate("Periodic/step", values, window=(0, 1200)).table
    noisy = run.volume + np.random.default_rng(0).normal(0, 20, len(run))
    table = pd.DataFrame({"age_ka": run.age_ka, "d18O": noisy})
    reading = {"record": True, "sigma": 0, "bin": 10, "direction": "fall"}
    priors = {
        "v0": 0.5,
        "h0": (95, 105),
        "early": (0.35, 0.45),
        "level": 0,
        "trend": 0,
        "memory": 0,
    }
    result = pp.transition(
        table, family="sawtooth", forcing="Periodic", priors=priors, max_draws=40_000, **reading
    )
    assert result.likelihood == "record"
    assert result.decision.verdict[0] == "abrupt"
    assert result.table.start_ka[0] == pytest.approx(600, abs=50)


@pytest.mark.parametrize(
    ("events", "options", "message"),
    [
        ("CAVES", {}, "too short"),
        ("HA", {"gaps": [(200, 1400)]}, "covers 800 kyr"),
        ("LR04", {"record": True, "window": (0, 800), "family": "sawtooth"}, "too short"),
        ("HA", {"window": (0, 1200), "priors": {"t0": (1300, 1900)}}, "lies outside"),
        ("HA", {"priors": {"length": (-100, 100)}}, "cannot be negative"),
        ("HA", {"forcing": "PT,Tilt"}, "one forcing"),
        ("HA", {"family": "Imbrie"}, "family"),
        (["HA", "LRH"], {}, "one set of events"),
    ],
)
def test_bad_input_is_refused(events, options, message):
    with pytest.raises(pp.InputError, match=message):
        pp.transition(events, **options)
