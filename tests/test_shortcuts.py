"""Rough values, reweighting and the proposals' helpers, each against a longer route."""

import numpy as np
import pytest
from scoring import problem

import paleopace as pp
from paleopace.core import progress
from paleopace.core.parallel import run_tasks
from paleopace.core.spelling import spelled_as_flags
from paleopace.inference.evidence import estimate
from paleopace.inference.reweighting import Reweighter
from paleopace.inference.samplers.blend import Blend
from paleopace.inference.samplers.forest import Forest, Tree
from paleopace.inference.samplers.tree_kernel import heaviest
from paleopace.inference.screening import Look
from paleopace.inference.settings import LOOSEST_PRECISION, Settings


def test_no_seed_misses_a_narrow_peak_that_holds_a_sixth_of_the_evidence():
    """Without the peak, the value is 10.52. A hundred seeds are in benchmarks/accuracy.py."""
    cell = problem("HADD", "PT/linear", "paired")
    values = run_tasks(lambda seed: estimate(cell, Settings(seed=seed)).log10_bf, range(4))
    assert values == pytest.approx([10.596] * 4, abs=0.035)


def test_a_blend_draws_from_the_density_that_it_reports():
    rng = np.random.default_rng(0)
    points = rng.normal(0.4, 0.05, (4, 500))
    groups = [range(2), range(2, 3), range(3, 4)]
    forests = [Forest(len(x), [Tree.grown(points[x], np.zeros(500), 500, rng)]) for x in groups]
    forests[1] = Forest(1)
    drawn, log_density = Blend(forests, groups, points, np.zeros(500), rng).draw(200_000, rng)
    inside = (abs(drawn - 0.4) < 0.1).all(axis=0)
    assert np.mean(inside * np.exp(-log_density)) == pytest.approx(0.2**4, rel=0.05)
    assert drawn[2].std() == pytest.approx(12**-0.5, rel=0.01)  # a seed's axis stays uniform


@pytest.mark.parametrize(("model", "count"), [("Renewal", 200), ("PT/100kyr", 500)])
def test_hundreds_of_events_converge(model, count):
    ages = (np.arange(count) + np.random.default_rng(1).uniform(0.2, 0.8, count)) * 12
    events = pp.Events(ages, 2, window=(0, 12 * count), dated="midpoint")
    assert estimate(problem(events, model, "paired"), Settings(precision=0.05)).converged


@pytest.mark.parametrize(
    ("model", "likelihood"),
    [("PT/100kyr", "paper"), ("PT/100kyr", "paired"), ("Renewal", "paired")],
)
def test_reweighted_runs_give_the_evidence_without_an_event(model, likelihood):
    whole = problem("DD", model, likelihood)
    fewer = problem(whole.candidate.likelihood.without_event(whole.data, 4), model, likelihood)
    settings = Settings()
    source, fresh = Reweighter(whole, settings), estimate(fewer, Settings(seed=1))
    source.sharpen()
    found = source.estimate(fewer.scorer)
    assert found.error <= settings.precision
    assert source.result.log10_bf == estimate(whole, settings).log10_bf
    assert abs(source.result.log10_bf - fresh.log10_bf) > 0.15
    assert abs(found.log10_bf - fresh.log10_bf) < 4 * np.hypot(found.error, fresh.error)
    assert found.predicted == pytest.approx(fresh.predicted, abs=0.2)


def test_runs_reweighted_to_data_that_they_do_not_suit_have_too_large_an_error_to_be_used():
    source = Reweighter(problem("DD", "PT/100kyr", "paper"), Settings())
    other = pp.Events(np.arange(60, 1000, 83), 2, window=(0, 1000), dated="midpoint")
    assert source.estimate(problem(other, "PT/100kyr", "paper").scorer).error > LOOSEST_PRECISION


def test_a_rough_value_is_within_its_error_and_improves_on_demand():
    cell = problem("DD", "Tilt/100kyr", "paired")
    full = estimate(cell, Settings(precision=0.005))
    looks = [Look(cell, Settings(seed=seed)) for seed in range(30)]
    misses = np.array([(x.result.log10_bf - full.log10_bf) / x.result.error for x in looks])
    assert np.sqrt((misses**2).mean()) < 1.25
    look = max(looks, key=lambda each: each.result.error)
    assert look.result.error > 0.05
    while look.can_improve:
        look.improve()
    assert look.result.error < 0.05
    assert look.result.log10_bf == pytest.approx(full.log10_bf, abs=0.1)


def test_an_error_that_all_draws_share_does_not_keep_a_rough_value_improving():
    cell = problem("CAVES", "Tilt/100kyr", "paper")
    cell.shared_error = 0.03
    look = Look(cell, Settings())
    for _ in range(8):
        look.improve()
    assert not look.can_improve


def test_a_model_with_many_parameters_is_never_rough():
    assert not Look(problem("CAVES", "Pollak2026", "paired"), Settings(max_draws=10_000)).rough


def test_a_smooth_model_is_not_judged_by_its_first_pilots():
    """Those are over 1 too low here, with a stated error of 0.05."""
    cell = problem("HAML", "Renewal", "paired")
    assert Look(cell, Settings(seed=44)).result.log10_bf == pytest.approx(5.035, abs=0.15)


def test_a_tree_takes_heavy_points_for_certain_and_light_ones_by_their_weight():
    weight = np.array([100, 30, 1, 2, 3, 4, 1e-200])
    chosen = [heaviest(np.log(weight), 4, u) for u in np.arange(0.0005, 1, 0.001)]
    shares = np.bincount(np.concatenate(chosen), minlength=7) / len(chosen)
    assert shares == pytest.approx([1, 1, 0.2, 0.4, 0.6, 0.8, 0], abs=0.002)


def test_only_models_far_behind_are_rough_in_a_sensitivity_analysis():
    options = {"variants": "anti,shift", "likelihood": "paper"}
    quick, full = (pp.sensitivity("ML", precision=x, **options) for x in (0.02, 0.019))
    cells, rough = quick.cells, quick.cells["rough"]
    assert rough.sum() > 10
    assert not full.cells["rough"].any()
    assert (cells["error"][~rough] <= 0.02).all()
    assert not rough[cells["variant"] == "none"].any()
    behind = full.cells.groupby("variant")["log10_bf"].transform("max") - full.cells["log10_bf"]
    assert (behind[rough] > 1.5).all()
    misses = (cells["log10_bf"] - full.cells["log10_bf"]) / np.hypot(cells["error"], 0.02)
    assert abs(misses).max() < 4
    ratios = quick.summary["log10_ratio"], full.summary["log10_ratio"]
    assert np.allclose(*ratios, atol=0.05, equal_nan=True)
    assert "far behind have rough values" in " ".join(str(quick).split())


def test_rough_surrogates_give_the_calibration_of_full_ones():
    options = {"models": "PT/100kyr", "n": 120, "likelihood": "paper"}
    quick, full = (pp.calibrate("DD", precision=x, **options) for x in (0.02, 0.019))
    assert quick.null["error"].max() > 0.1
    assert quick.table["k"].item() == pytest.approx(full.table["k"].item(), abs=1)
    assert quick.table["null_q95"].item() == pytest.approx(full.table["null_q95"].item(), abs=0.12)


def test_a_long_command_shows_the_time_left_and_a_script_stays_quiet(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])

    def work(_):
        clock[0] += 10
        progress.report(0.5)
        clock[0] += 10

    run_tasks(work, [0, 1], threads=1)
    assert not capsys.readouterr().err
    with spelled_as_flags():
        run_tasks(work, [0, 1], threads=1)
    assert capsys.readouterr().err.splitlines() == [
        "Sampling: 25% done, about 30 s left",
        "Sampling: 75% done, about 10 s left",
    ]
