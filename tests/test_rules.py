"""What a user's `Rule` can do, and what is refused."""

import json
import random
from hashlib import sha256
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import stats

import paleopace as pp
from paleopace.core.spans import Span
from paleopace.forcing.catalogue import named_forcing
from paleopace.models.grid import Grid
from paleopace.parameters.owner import Draws

RANGES = {"v0": (0, 90), "h0": (90, 130), "a": (15, 35)}
RULE = """
import paleopace as pp

class Mine(pp.Rule):
    "The paper's PT/100kyr."
    forcing = "PT"
    priors = {"v0": (0, 90), "h0": (90, 130), "a": (15, 35)}

    def start(self, age, dt):
        self.volume = self.v0

    def step(self, f, age, dt):
        self.threshold = self.h0 - self.a * f
        triggered = self.volume >= 0 and self.volume > self.threshold
        self.volume = dt - 10 if triggered else self.volume + dt
        return triggered
"""


def rule_from(*replacements):
    text, namespace = RULE, {}
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    exec(text, namespace)
    return namespace["Mine"]


def value(model, **options):
    """The paper's likelihood on a fixed number of draws: equal rules give equal digits."""
    options = {"likelihood": "paper", "samples": 200_000} | options
    return pp.compare("ML", models=model, **options).table.log10_bf[0]


def standardised(name, age):
    series = named_forcing(name).components[0]
    whole = series.at(np.arange(2001.0))[0]
    return (series.at(age)[0] - whole.mean()) / whole.std()


class Sawtooth(pp.Rule):
    priors = RANGES

    def start(self, age, dt):
        self.volume = self.v0

    def collapses_above(self, threshold, dt):
        triggered = self.volume >= 0 and self.volume > threshold
        self.volume = dt - 10 if triggered else self.volume + dt
        return triggered


def test_named_inputs_and_helper_methods_give_the_built_in_model():
    class TwoInputs(Sawtooth):
        inputs = {"p": "Precession", "t": "Tilt"}
        priors = RANGES | {"share": (0, 1)}

        @staticmethod
        def mix(share, first, second):
            return np.sqrt(share) * first + np.sqrt(1 - share) * second

        def step(self, age, dt):
            f = self.mix(self.share, self.p, self.t)
            return self.collapses_above(self.h0 - self.a * f, dt=dt)

    assert value(TwoInputs) == pytest.approx(2.446, abs=0.025)  # the reference's PT/100kyr
    assert value(TwoInputs, priors={"lag": (-10, 10)}) == pytest.approx(1.657, abs=0.05)
    model = pp.model(TwoInputs)
    assert model.forced
    assert {"lag_p", "lag_t", "phi_p"} <= set(model.priors)
    kept = pp.calibrate("ML", models=TwoInputs, component="precession", priors={"share": 0}, n=3)
    np.testing.assert_allclose(kept.null.log10_bf, kept.real.log10_bf[0], atol=0.08)


def test_inputs_at_both_ends_of_a_step_and_transformed():
    class Reader(pp.Rule):
        inputs = {
            "q": "Coprecession",
            "warm": pp.Input("CMF", transform=lambda x: np.maximum(x, 0)),
            "raw": pp.Input("Tilt", standardise=False),
        }
        priors = {"which": (0, 3)}

        def step(self, age, dt):
            self.volume = (self.q, self.q_end, self.warm, self.raw)[int(self.which)]

    def read(which):
        table = pp.simulate(Reader, {"which": which}, window=(0, 2000)).table
        return table.volume.to_numpy()[:-1]  # a step's value shows in the next one's volume

    age = np.arange(1, 2001.0)
    np.testing.assert_allclose(read(0), standardised("Coprecession", age), atol=1e-9)
    np.testing.assert_allclose(read(1), standardised("Coprecession", age - 1), atol=1e-9)
    warm = np.maximum(standardised("CMF", np.arange(2001.0)), 0)
    np.testing.assert_allclose(read(2), ((warm - warm.mean()) / warm.std())[1:], atol=1e-9)
    assert 22 < read(3).min() < read(3).max() < 24.6
    precession, coprecession, eccentricity = (
        named_forcing(name).components[0].value
        for name in ("Precession", "Coprecession", "Eccentricity")
    )
    np.testing.assert_allclose(np.hypot(precession, coprecession), eccentricity)
    with pytest.raises(pp.InputError, match="makes no triggers"):
        pp.compare("ML", models=Reader)


class Noise(pp.Rule):
    def step(self, age, dt):
        self.volume, self.threshold = self.random_normal(), self.random_uniform()


def test_the_noise_is_normal_uniform_and_independent():
    draws = Draws({}, 200, np.random.default_rng(0).random(200))
    runs = pp.model(Noise).runner(Grid.over(Span(0, 1000)), ["volume", "threshold"])(draws, None)
    normal, uniform = runs.volume[1:], runs.threshold[:-1]
    assert stats.kstest(normal.ravel(), "norm").pvalue > 0.01
    assert stats.kstest(uniform.ravel(), "uniform").pvalue > 0.01
    for first, second in (
        (normal[1:], normal[:-1]),
        (normal[:, 1:], normal[:, :-1]),
        (normal, uniform),
    ):
        assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.01


def test_a_noisy_rule_has_the_random_walks_evidence_and_obeys_the_seed():
    class Walk(pp.Rule):
        priors = {"v0": (0, 90), "h0": (70, 110)}

        def start(self, age, dt):
            self.volume = self.v0

        def step(self, age, dt):
            triggered, grown = self.volume > self.h0, self.volume + 1 + 2 * self.random_normal()
            self.volume = -9 if triggered else self.volume + 1 if self.volume < 0 else max(grown, 0)
            return triggered

    one, two = (
        pp.compare("DD", window=(0, 450), models=[Walk, "RandomWalk/100kyr"], threads=n).cells
        for n in (1, 2)
    )
    assert one.equals(two)
    assert not one.forced.any()
    assert abs(one.log10_bf[0] - one.log10_bf[1]) < 4 * np.hypot(*one.error)


def test_a_trigger_can_date_the_end():
    late = rule_from(('    forcing = "PT"', '    forcing = "PT"\n    trigger_dates = "end"'))
    onset = rule_from()
    np.testing.assert_allclose(pp.simulate(late).terminations, pp.simulate(onset).terminations + 10)
    assert value(late, dated="end") == value(onset, dated="onset") != value(onset, dated="end")


@pytest.mark.parametrize("name", ["b", "phi", "alpha", "offset", "noise"])
@pytest.mark.parametrize("likelihood", ["paper", "paired"])
def test_a_rules_own_names_collide_with_nothing(name, likelihood):
    renamed = rule_from(('"a":', f'"{name}":'), ("self.a ", f"self.{name} "))
    options = {"likelihood": likelihood, "samples": 20_000}
    assert value(renamed, **options) == value(rule_from(), **options)


@pytest.mark.parametrize("name", ["b", "phi"])
def test_nor_do_its_constants(name):
    def with_constant(name):
        return rule_from((', "a": (15, 35)}', f"}}\n    {name} = 25"), ("self.a ", f"self.{name} "))

    assert value(with_constant(name)) == value(with_constant("c"))


def test_a_shared_name_must_be_qualified_and_both_are_reported():
    rule = rule_from(('"a":', '"b":'), ("self.a ", "self.b "))
    with pytest.raises(pp.InputError, match=r"as Mine\.b or likelihood\.b"):
        value(rule, priors={"b": (0, 0.2)})
    priors = {"Mine.b": (20, 30), "likelihood.b": (0, 0.2)}
    result = pp.posterior("ML", rule, priors=priors, likelihood="paper")
    assert result.evidence.changed[0] == "b=20:30 likelihood.b=0:0.2"
    assert result.draws["likelihood.b"].max() < 0.2 < 20 < result.draws["b"].min()


def test_a_lag_means_the_same_however_it_is_given():
    expected = value("PT/100kyr", priors={"lag": (-10, 10)})
    assert expected == pytest.approx(1.657, abs=0.05)
    assert value("PT/100kyr", priors={"lag": pp.Uniform(-10, 10)}) == expected
    for prior in (stats.randint(-10, 11), stats.uniform(-10.5, 21)):
        assert value("PT/100kyr", priors={"lag": prior}) == pytest.approx(expected, abs=0.01)
    in_rule = rule_from(
        ("(15, 35)}", '(15, 35), "lag_P": pp.Uniform(-10, 10), "lag_T": (-10, 10)}')
    )
    assert value(in_rule) == pytest.approx(expected, abs=0.07)


def factory(height):
    class Made(Sawtooth):
        def step(self, age, dt):
            return self.collapses_above(height, dt)

    return Made


def test_two_rules_from_one_factory_are_two_models():
    low, high = factory(40), factory(80)
    with pytest.raises(pp.InputError, match="Two different models are called Made"):
        pp.compare("ML", models=[low, high])
    table = pp.compare("ML", models=[low, low, pp.model(high, name="High")]).table.set_index(
        "model"
    )
    assert table.predicted["Made"] > 1.5 * table.predicted["High"]


def test_two_versions_of_a_rule_share_a_run(cli):
    Path("mine.py").write_text(RULE)
    models = "mine.py,Tilted=mine.py:Mine(forcing=Tilt,h0=80:140),Wide=Tilt/100kyr(h0=80:140)"
    run = cli(f"compare ML --model '{models}' --likelihood paper --format csv")
    table = run.table().set_index("model")
    assert table.log10_bf["Tilted"] == pytest.approx(table.log10_bf["Wide"], abs=0.06)
    assert table.log10_bf["Mine"] > table.log10_bf["Tilted"] + 0.5
    saved = cli("compare DD --model 'T=Paillard1998(forcing=PT,tau_i=5:30)' --format csv -o r.json")
    assert cli("load r.json --repeat --format csv").out == saved.out
    with pytest.raises(pp.InputError, match="name of its own"):
        pp.model("Paillard1998", forcing="Tilt")


def test_a_rules_own_beta_is_no_share():
    rule = rule_from(('"a":', '"beta":'), ("self.a ", "self.beta "), ('"PT"', '"Tilt"'))
    assert (
        len(pp.posterior("ML", rule, marginal="h0,beta", bins=2, likelihood="paper").marginal) == 4
    )


def test_the_saved_hash_of_a_built_in_rules_subclass_is_that_of_the_users_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from paleopace.models.published import Leloup2022\n"
        "class Mine(Leloup2022):\n"
        "    def critical_volume(self, age):\n"
        "        return self.V0 - 0.001 * age\n"
    )
    assert pp.model(f"{path}:Mine").recipe["source_sha256"] == sha256(path.read_bytes()).hexdigest()


def test_a_users_rule_gets_every_analysis(cli):
    Path("mine.py").write_text(RULE)
    paper = "--likelihood paper --format csv"
    table = cli(f"compare ML --model mine.py:Mine --precision 0.005 {paper} -o r.json").table()
    assert table.log10_bf[0] == pytest.approx(2.446, abs=0.02)  # the reference's PT/100kyr
    variants = cli(f"sensitivity ML --model mine.py --variant anti,lag,wide {paper}").table()
    assert list(variants.variant) == ["none", "lag", "wide", "anti"]
    assert list(variants.log10_bf[[1, 3]]) == pytest.approx([1.657, -0.246], abs=0.07)
    paired = cli("compare ML --model mine.py --format csv").table()
    assert paired.log10_bf[0] == pytest.approx(5.476, abs=0.06)
    for command in ("posterior ML --plot-fit f.png", "calibrate ML -n 4", "simulate --plot s.png"):
        assert "Mine" in cli(f"{command} --model mine.py:Mine").out

    assert len(json.loads(Path("r.json").read_text())["models"][0]["source_sha256"]) == 64
    Path("mine.py").write_text("open('ran', 'w').close()")
    assert "Mine" in cli("load r.json").out
    assert "code is not saved" in cli("load r.json --repeat").err
    assert not Path("ran").exists()


@numba.njit
def unseeded():
    return random.random()


def test_randomness_that_escapes_the_seed_is_refused():
    class Direct(Sawtooth):
        def step(self, age, dt):
            return self.collapses_above(self.h0 + np.random.normal(), dt)  # noqa: NPY002

    class Hidden(Sawtooth):
        def step(self, age, dt):
            return self.collapses_above(self.h0 + unseeded(), dt)

    class Constant(factory(90)):
        @staticmethod
        def constants():
            return {"c": random.random()}

    for rule, advice in (
        (Direct, "random_normal"),
        (Hidden, "random_normal"),
        (Constant, "a prior"),
    ):
        with pytest.raises(pp.InputError, match=advice):
            pp.simulate(rule)


@numba.njit
def grown(state):
    return state.volume + state.rate


def test_a_state_that_only_a_compiled_helper_reads_is_no_typo():
    class Passing(pp.Rule):
        def step(self, age, dt):
            self.rate = 2
            self.volume = grown(self)

    assert pp.simulate(Passing, window=(0, 10)).table.volume[0] == 20


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("self.h0 - ", "self.h1 - ", "compiled: self.h1 is not a prior"),
        ("self.a * f", "self.a * helper(f)", "helper"),
        ("return triggered", "return", "must return True or False"),
        ("return triggered", "return self.volume", "must return True or False"),
        ("(self, f, age, dt)", "(self, f)", "step(self, f, age, dt)"),
        ("self.a * f", "f**0.5", "self.threshold became NaN"),
        ("self.volume = dt", "self.volme = dt", "self.volme is assigned but never read"),
        ("return triggered", "self.volme += 1; return triggered", "self.volme is assigned"),
        ('forcing = "PT"', 'inputs = {"a": "PT"}', "the input 'a' needs a name"),
        ('forcing = "PT"', 'trigger_dates = "peak"', "trigger_dates"),
        ("import paleopace as pp", "import paleopace as", "SyntaxError"),
        ("(15, 35)", "(35, 15)", "reversed"),
        ("class Mine", "class Other", "The file has: Other"),
    ],
)
def test_a_broken_rule_gets_one_readable_line(cli, old, new, cause):
    Path("mine.py").write_text(RULE.replace(old, new))
    run = cli("compare ML --model mine.py:Mine")
    assert run.status == 2
    assert cause in run.err.splitlines()[-1]
    assert run.err.splitlines()[-1].startswith("Error: ")
