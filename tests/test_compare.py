import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import paleopace as pp
from paleopace.analyses.study import Case
from paleopace.analyses.verdict import verdict


@pytest.fixture(scope="module")
def result():
    return pp.compare("ML")


def test_the_table_is_ranked_and_counts_terminations(result):
    assert result.table.log10_bf.is_monotonic_decreasing
    tilt = result.table.set_index("model").loc["Tilt/41kyr"]
    assert (round(tilt.predicted), tilt.observed) == (22, 12)


def test_inclusion_is_a_ratio_of_mean_evidences(result, reference):
    known = reference.query("events == 'ML' and old_ka == 1000")
    for threshold, rows in (("100kyr", known[known.threshold == "100kyr"]), ("pooled", known)):
        evidence = (10**rows.log10_bf).groupby(rows.forcing).sum()
        ratio = (
            evidence[["Precession", "EP", "PT", "EPT"]].sum()
            / evidence[["Periodic", "Eccentricity", "Tilt", "ET"]].sum()
        )
        ours = result.inclusion.set_index(["threshold", "element"]).loc[threshold, "precession"]
        assert ours.log10_bf == pytest.approx(np.log10(ratio), abs=4 * ours.error)
    assert pp.compare("ML", forcings="PT,Tilt").inclusion.empty


def test_clockwork_between_the_unforced_models_cycles_is_not_called_paced(tmp_path):
    events = pp.Events(np.arange(36, 1000, 58), 3, window=(0, 1000), dated="midpoint")
    result = pp.compare(events)
    assert result.table.log10_bf[0] > result.table.log10_bf[~result.table.forced].max() + 3
    assert "paced" not in result.verdict
    assert "Periodic with a cycle near 58 kyr" in result.verdict
    result.save(tmp_path / "result.json")
    assert pp.load(tmp_path / "result.json").verdict == result.verdict
    assert "were paced" in pp.compare("DD").verdict


def test_errors_against_a_reference_keep_to_the_precision():
    table = pp.compare("ML", models="Paillard1998", reference="RandomWalk/100kyr").table
    assert table.error.max() <= 0.02


def said(rows, tuned="no"):
    table = pd.DataFrame(rows, columns=["model", "log10_bf", "forced", "predicted"])
    events = pp.read_events("DD", tuned=tuned)
    case = Case(events, ())
    return " ".join(verdict(case, table.assign(error=0.01, converged=True, **case.key)))


@pytest.mark.parametrize(
    ("rows", "paced", "phrase"),
    [
        ([("A", 2.5, True, 12), ("U", 1.4, False, 12)], True, "best unforced model here, U, by 13"),
        ([("A", 2.5, True, 12), ("U", 1.6, False, 12)], False, "only by 7.9"),
        ([("A", 0.9, True, 12), ("U", -3, False, 12)], False, "cannot tell A from the uniform"),
        ([("A", 2.5, True, 12)], False, "no unforced model"),
        ([("U", 2.5, False, 12), ("A", 1, True, 12)], False, "it has no forcing"),
        ([("A", -2, True, 12), ("U", -4, False, 12)], False, "uniform model beats even A"),
        ([("A", 2.5, True, 24), ("U", 0, False, 3)], True, "but A predicts far more (24)."),
        ([("A", 2.5, True, 6), ("U", 0, False, 12)], True, "A predicts far fewer (6)"),
        ([("A", 2.51, True, 12), ("U", 1.5, False, 12)], True, "within two Monte Carlo errors"),
    ],
)
def test_the_verdict_follows_the_factor_of_ten(rows, paced, phrase):
    assert ("paced" in said(rows)) == paced
    assert phrase in said(rows)


@pytest.mark.parametrize("tuned", ["yes", "no", "unknown"])
def test_only_untuned_ages_escape_the_warning(tuned):
    assert ("circular" in said([("A", 2, True, 12)], tuned)) == (tuned != "no")


def test_sets_with_one_name_stay_apart():
    table = pd.DataFrame({"age_ka": [13, 128, 244], "sigma_kyr": 5})
    result = pp.compare(
        [table, table[:2], table[1:]], window=(0, 300), dated="midpoint", models="PT/100kyr"
    )
    assert list(result.table.events) == ["events", "events (2)", "events (3)"]
    assert list(result.table.observed) == [3, 2, 2]


def test_a_saved_result_loads_and_repeats_to_the_digit(tmp_path):
    ages = np.arange(1200.0)
    result = pp.compare(
        [
            "ML-printed",
            pp.Events([10, 130, 420], 4, window=(0, 500), dated="onset", gaps=[(200, 300)]),
        ],
        forcings=[
            "EPT",
            "Insolation:40S:270",
            pp.Forcing.from_series(ages, np.sin(ages / 7), name="Wave"),
        ],
        priors={"41kyr.h0": (30, 60), "lag": (-2, 2)},
        step=0.5,
        seed=7,
    )
    result.save(tmp_path / "r.json")
    loaded = pp.load(tmp_path / "r.json")
    assert repr(loaded) == repr(result)
    assert loaded.repeat().table.equals(result.table)
    assert any(
        "Laskar" in source for source in json.loads((tmp_path / "r.json").read_text())["sources"]
    )


def test_a_result_of_format_1_opens():
    result = pp.load(Path(__file__).parent / "data/format_1/compare.json")
    assert list(result.table.model) == ["PT/100kyr", "Tilt/41kyr"]
    again = result.repeat().table
    assert (
        abs(again.log10_bf - result.table.log10_bf) < 4 * np.hypot(again.error, result.table.error)
    ).all()


def test_a_failed_save_leaves_the_old_file(result, tmp_path, monkeypatch):
    target = tmp_path / "r.json"
    target.write_text("old")

    def half_written(path, text, encoding):
        path.write_bytes(b"{")
        raise OSError("disk full")

    monkeypatch.setattr(Path, "write_text", half_written)
    with pytest.raises(OSError, match="disk full"):
        result.save(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a whole"),
        ("[]", "not a whole"),
        ("{}", "not a result saved by paleopace"),
        ('{"format": "paleopace result", "format_version": 99}', "Upgrade"),
    ],
)
def test_other_files_are_not_loaded(tmp_path, text, cause):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(pp.InputError, match=cause):
        pp.load(tmp_path / "r.json")


def test_a_name_stays_text():
    name = "<b>$\\bad{$\x1b[31m"
    events = pp.Events([13, 128], 5, window=(0, 200), dated="end", name=name)
    for result in (pp.compare(sets, models="PT/100kyr") for sets in (events, [events, "ML"])):
        assert "<b>" not in result._repr_html_()
        assert "\x1b" not in repr(result)
        result.plot().figure.canvas.draw()
