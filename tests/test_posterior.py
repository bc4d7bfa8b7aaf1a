import numpy as np
import pytest
import slow_route

import paleopace as pp
from paleopace.models.grid import Grid


@pytest.fixture(scope="module")
def transition():
    return pp.posterior("HAML", "PT/sigmoid", priors={"t0": (300, 1250)})


def test_the_transition_matches_an_independent_calculation(transition):
    table = transition.table.set_index("parameter")[["median", "q05", "q95"]]
    np.testing.assert_allclose(table.loc["t0"], [727, 621, 937], atol=10)
    np.testing.assert_allclose(table.loc["tau"], [136, 64, 304], rtol=0.05)
    np.testing.assert_allclose(table.loc["duration"], 2 * np.log(3) * table.loc["tau"])
    assert "The transition is centred on" in repr(transition)


def test_only_a_prior_that_cuts_the_peak_is_flagged(transition):
    assert transition.table.set_index("parameter").edge["t0"] == ""
    assert "t0 piles up at the lower end" in repr(pp.posterior("HAML", "PT/sigmoid"))


def test_arviz_accepts_the_draws(transition):
    import arviz

    summary = arviz.summary(arviz.convert_to_dataset(transition.to_dict()), kind="stats")
    assert float(summary["mean"]["t0"]) == pytest.approx(transition.draws.t0.mean(), rel=0.01)


def test_the_posterior_matches_weighted_prior_draws():
    problem = pp.Problem("ML", "PT/100kyr")
    points = problem.prior_transform(
        np.random.default_rng(0).random((400_000, len(problem.parameters)))
    )
    weights = np.exp(problem.log_likelihood(points))
    assert np.log10(weights.mean()) == pytest.approx(2.446, abs=0.02)
    draws = pp.posterior("ML", "PT/100kyr").draws
    for name, column in zip(problem.parameters, points.T, strict=True):
        assert draws[name].mean() == pytest.approx(
            np.average(column, weights=weights), abs=0.1 * draws[name].std()
        )
    assert problem.log_likelihood(points[0]) == pytest.approx(np.log(weights[0]))


def test_the_marginal_likelihood_averages_to_the_evidence():
    result = pp.posterior(
        "ML", "PT/100kyr", priors={"phi": (-180, 180)}, marginal="alpha,phi", bins=6
    )
    assert np.log10((10**result.marginal.log10_bf).mean()) == pytest.approx(
        result.evidence.log10_bf[0], abs=0.03
    )
    assert result.plot_marginal().get_ylabel() == "phi (deg)"


def test_the_fit_names_a_missed_event_and_its_density_is_normalised():
    ages = pp.simulate("Periodic/100kyr", {"h0": 89.5, "v0": 0}).terminations
    events = pp.Events([*ages, 555], 2, window=(0, 1000), dated="midpoint")
    result = pp.posterior(events, "Periodic/100kyr")
    assert list(result.events.age_ka[~result.events.explained]) == [555]
    assert "It misses" in repr(result)
    assert np.trapezoid(result.density.density) == pytest.approx(1, abs=0.002)
    assert len(result.plot_fit()) == 2


def test_a_fit_to_random_ages_and_an_unseen_transition_claim_little():
    ages = np.random.default_rng(3).uniform(0, 600, 12)
    result = pp.posterior(pp.Events(ages, 8, window=(0, 600), dated="midpoint"), "Tilt/sigmoid")
    text = " ".join(repr(result).split())
    assert result.events.explained.sum() < 10
    assert "does not beat the uniform model" in text
    assert "hardly constrain its age" in text


@pytest.mark.parametrize("name", ["EPT/sigmoid", "Tilt/linear", "Periodic/41kyr"])
def test_the_plotted_run_is_the_scored_one(name):
    run = pp.simulate(name, window=(0, 2000), step=0.5)
    table, grid = run.table[::-1], Grid(run.window, 0.5)
    np.testing.assert_allclose(
        table.threshold, slow_route.threshold(pp.model(name), run.parameters, grid), atol=1e-4
    )
    triggers = table[table.triggered]
    assert (triggers.volume > triggers.threshold - 1e-3).all()
    halfway = table.set_index("age_ka").volume.reindex(triggers.age_ka[:-1] - 5)
    np.testing.assert_allclose(halfway, triggers.volume[:-1] / 2)


def test_the_commands(cli):
    run = cli("posterior ML --model PT/100kyr --format csv --plot c.png --plot-fit f.pdf -o p.json")
    assert list(run.table())[:4] == ["parameter", "median", "q05", "q95"]
    assert (
        cli("load p.json --format csv").out
        == cli("load p.json --repeat --format csv").out
        == run.out
    )
    assert (
        "two of the free parameters" in cli("posterior ML --model PT/100kyr --marginal a,phi").err
    )
    simulated = cli(
        "simulate --model Periodic/100kyr --set h0=89.5,v0=0 --window 0 300 --format csv --plot s.png"
    )
    assert list(simulated.table().termination_ka.dropna()) == [5, 105, 205]
