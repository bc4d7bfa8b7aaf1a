"""The posterior, sensitivity, null tests and report of a whole record."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import paleopace as pp
from paleopace.analyses import simulated_records
from paleopace.analyses.planning import plan
from paleopace.inference.study import problem_of

# Few free parameters, so that each evidence is quick.
FIXED = {"level": 0, "trend": 0, "memory": 0.7}
MODEL = pp.model("Imbrie1980", priors={"v0": 0, "Tm": 17, "b": 0.6})
QUICK = {"models": MODEL, "window": (0, 200), "sigma": 0, "priors": FIXED, "threads": 1}
LR04 = pp.read_record("LR04", window=(0, 300))
LATE = 5  # kyr


@pytest.fixture(scope="module")
def misdated():
    """The model's own volume, with every age too old."""
    run = pp.simulate(MODEL, window=(0, 300)).table[::2]
    noise = 0.15 * run.volume.std() * np.random.default_rng(0).standard_normal(len(run))
    record = pp.read_record((run.age_ka.to_numpy() + LATE, run.volume.to_numpy() + noise))
    return replace(record, direction="fall", tuned="no")


@pytest.fixture(scope="module")
def tuning(misdated):
    return pp.posterior(misdated, MODEL, window=(0, 300), sigma=6, priors=FIXED, threads=1)


def test_the_ages_recover_a_known_error_and_come_with_their_warrant(tuning):
    ages = tuning.ages
    true = ages.age_ka - LATE
    assert np.abs(ages.median_ka - true).median() < 1
    assert ((ages.low_ka <= true) & (true <= ages.high_ka)).mean() > 0.8
    lead = tuning.evidence.log10_bf[0] - max(tuning.rivals.log10_bf[0], 0)
    assert ages.log10_ratio[0] == pytest.approx(lead)
    assert set(ages.verdict) == {"paced"}
    assert "tuning to this model is warranted" in " ".join(str(tuning).split())


def test_plain_draws_leave_the_rival_as_compare_has_it_and_get_advice_that_helps():
    options = QUICK | {"window": (0, 100), "samples": 100, "precision": 0.3}
    options["priors"] = FIXED | {"period": 100, "fall": 0.2, "scatter": 0.1}
    compared = pp.compare(LR04, **options)
    result = pp.posterior(LR04, options.pop("models"), **options)
    assert result.rivals.draws[0] > 100
    assert result.rivals.log10_bf[0] == compared.rivals.log10_bf[0]
    assert "max_draws=, and leave out any samples=" in " ".join(str(result).split())


def test_saved_ages_replace_the_records_and_cannot_pass_as_untuned(tuning, misdated, tmp_path):
    path = tmp_path / "ages.csv"
    tuning.save_ages(path)
    members = pd.read_csv(path, comment="#").filter(like="member")
    assert members.min(axis=None) < 0
    path.write_text(path.read_text().replace("# tuned: yes\n", ""))
    options = {"models": MODEL, "age_ensemble": path, "window": (-10, 310)}
    again = plan(misdated, options).cases[0].events
    assert again.sample_age == pytest.approx(members.mean(axis=1).to_numpy())
    assert again.sample_value == pytest.approx(tuning.ages.value.to_numpy())
    assert (again.tuned, again.sample_sigma.min()) == ("yes", 8)
    assert pp.detect(misdated, age_ensemble=path, short_cycles=True).events.tuned == "yes"
    with pytest.raises(pp.InputError, match="known to be orbitally tuned"):
        plan(misdated, options | {"tuned": "no"})
    with pytest.raises(pp.InputError, match="not posterior ages of"):
        plan(replace(misdated, age=misdated.age + 0.5), options)


def test_a_posterior_survives_saving_and_draws_its_fit(tuning, tmp_path):
    tuning.save(tmp_path / "p.json")
    loaded = pp.load(tmp_path / "p.json")
    pd.testing.assert_frame_equal(loaded.ages, tuning.ages)
    inputs, record, residuals = loaded.plot_fit()
    assert len(inputs.lines) == 1
    difference = record.lines[0].get_ydata() - record.lines[1].get_ydata()
    assert residuals.lines[1].get_ydata() == pytest.approx(difference)


def test_residuals_that_break_the_noise_model_are_named(misdated):
    def text(memory):
        on_time = replace(misdated, age=misdated.age - LATE)
        priors = FIXED | {"memory": memory}
        result = pp.posterior(on_time, MODEL, sigma=0, bin=2, priors=priors, threads=1)
        return " ".join(str(result).split())

    # Its noise is white.
    assert "break the noise model: the residuals are smoother or rougher" in text(0.9)
    assert "pass all 6 checks" in text(0)


def test_exact_ages_and_a_free_cycle_have_no_ages():
    options = {name: value for name, value in QUICK.items() if name != "models"}
    with pytest.raises(pp.InputError, match="taken as exact"):
        _ = pp.posterior(LR04, MODEL, **options).ages
    free = pp.posterior(LR04, "FreeCycle", **options)
    assert len(free.plot_fit()) == 3
    with pytest.raises(pp.InputError, match="says nothing of its ages"):
        _ = free.ages


def test_a_variant_is_the_comparison_with_that_option():
    result = pp.sensitivity(LR04, variants="bin,sigma,window", **QUICK)
    values = result.table.set_index("variant").log10_bf
    changes = {"bin 6": {"bin": 6}, "sigma 4": {"sigma": 4}, "window 40-200": {"window": (40, 200)}}
    for variant, change in changes.items():
        direct = pp.compare(LR04, **QUICK | change).table.log10_bf[0]
        assert values[variant] == pytest.approx(direct, abs=0.03)
        assert abs(direct - values["none"]) > 0.1
    assert result.summary.log10_ratio.notna().all()


def test_an_untuned_record_is_calibrated_by_the_wrong_epoch(misdated):
    result = pp.calibrate(misdated, n=3, **QUICK | {"sigma": 6})
    assert result.table[["null", "k"]].to_numpy().tolist() == [["shifted", 0]]
    assert result.null.log10_bf.nunique() == 3


@pytest.fixture(scope="module")
def tuned_null():
    return pp.calibrate(LR04, n=2, **QUICK | {"window": (0, 300)})


def test_a_tuned_record_is_calibrated_by_tuned_records_anywhere(tuned_null, tmp_path):
    wide = tuned_null.null.pivot(index="surrogate", columns="model", values="log10_bf")
    leads = wide.Imbrie1980 - wide.FreeCycle.clip(lower=0)
    assert tuned_null.distributions.Imbrie1980.tolist() == pytest.approx(leads.tolist())
    with ThreadPoolExecutor(1) as executor:
        elsewhere = pp.calibrate(LR04, n=2, executor=executor, **QUICK | {"window": (0, 300)})
    pd.testing.assert_frame_equal(elsewhere.null, tuned_null.null)
    tuned_null.save(tmp_path / "c.json")
    assert str(pp.load(tmp_path / "c.json")) == str(tuned_null)


@pytest.mark.parametrize(
    ("n", "reaching", "lead", "paced"),
    [(39, 0, 5, True), (38, 0, 5, False), (39, 1, 5, False), (39, 0, 0.5, False)],
)
def test_a_tuned_record_is_paced_only_with_a_lead_and_a_small_p(
    tuned_null, n, reaching, lead, paced
):
    def rows(forced):
        return tuned_null.real.assign(log10_bf=[10 + forced, 10])

    null = pd.concat(rows(9 if i < reaching else -3).assign(surrogate=i) for i in range(n))
    result = replace(tuned_null, real=rows(lead), null=null.reset_index(drop=True), n=n)
    assert result.pacing.p_value[0] == (1 + reaching) / (1 + n)
    assert result.pacing.paced[0] == paced
    assert ("were paced" in str(result)) == paced


def test_warping_finds_the_cheapest_path():
    cost = np.random.default_rng(1).random((6, 4))
    paths = [x for x in product(range(4), repeat=6) if np.abs(np.diff(x)).max() <= 1]
    best = min(paths, key=lambda path: cost[range(6), path].sum())
    assert simulated_records._cheapest_path(cost) == list(best)


def test_tuning_pulls_unforced_records_toward_the_target_by_about_7_kyr(monkeypatch):
    priors = {"scale": 0.9, "noise": 0.2, "period": (80, 120)} | FIXED
    options = {"record": True, "window": (0, 800), "models": "FreeCycle", "priors": priors}
    study = plan("LR04", options)
    [unforced], real = study.cases[0].candidates, study.cases[0].events
    problem = problem_of(unforced, real, study.settings)
    target = simulated_records.tuning_target(real.window, "La2004")
    at_bins = np.interp(real.age, np.arange(0, 801, 2), target)
    assert np.corrcoef(real.ice, at_bins)[0, 1] > 0  # more ice is higher in both
    shifts, find = [], simulated_records.tuning_shifts
    monkeypatch.setattr(
        simulated_records, "tuning_shifts", lambda *x: shifts.append(find(*x)) or shifts[-1]
    )
    rng, fits = np.random.default_rng(0), []
    for _ in range(8):
        unit = rng.random((problem.dimensions, 1))
        made = simulated_records.tuned_unforced_record(problem, unit, target, rng)
        assert np.array_equal(made.sample_age, real.sample_age)
        assert np.array_equal(made.sample_sigma, real.sample_sigma)
        fits.append(np.corrcoef(made.ice, at_bins)[0, 1])
    assert np.sqrt(np.mean(np.square(shifts), axis=1)) == pytest.approx(7, abs=1)
    assert np.mean(fits) > 0.25  # untuned, it is 0 +- 0.06


def test_simulated_records_tell_their_true_model():
    priors = FIXED | {"scale": 1, "noise": 0.1}
    options = QUICK | {"models": [MODEL, "FreeCycle"], "priors": priors}
    table = pp.discriminate(record=True, n=2, **options).table
    assert table.query("true_model == model").wins.tolist() == [1, 1]


def test_a_report_on_a_tuned_record(tmp_path, monkeypatch):
    monkeypatch.setattr("paleopace.reporting.events_report.RECORD_VARIANTS", ("bin",))
    result = pp.report(LR04, tmp_path / "r.html", n=1, **QUICK)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("<img") == 5
    assert "50 bins of 4 kyr" in page
    assert "dynamic time warping" in page
    assert "uniform model" not in page
    assert "were paced" not in str(result)
