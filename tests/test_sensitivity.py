from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import paleopace as pp


def test_agrees_with_the_reference():
    known = pd.read_csv(Path(__file__).parent / "data/reference_sensitivity.csv")
    ours = pd.concat(
        pp.sensitivity(
            name, window=window, models=model, precision=0.005, variants=list(known.variant)
        ).table
        for name, window, model in (
            ("ML", (0, 1000), "PT/100kyr"),
            ("HA", (1000, 2000), "Tilt/41kyr"),
        )
    )
    both = known.merge(ours, on=["events", "variant"], suffixes=("", "_ours"))
    assert len(both) == len(known) == len(ours)
    assert (
        (both.log10_bf - both.log10_bf_ours).abs() < 4 * np.hypot(both.error, both.error_ours)
    ).all()


def test_event_variants_are_comparisons_of_other_events(cli):
    table = cli(
        "sensitivity ML --model PT/100kyr,Periodic/100kyr --format csv --plot s.png"
    ).table()
    periodic = set(table.variant[table.model == "Periodic/100kyr"])
    assert set(table.variant) - periodic == {"lag", "alarge", "asmall", "phi", "anti"}
    ml, rows = pp.read_events("ML"), table[table.model == "PT/100kyr"].set_index("variant")
    for variant, age, sigma, window in (
        ("shift +5", ml.age + 5, ml.sigma, (0, 1000)),
        ("without 13", ml.age[1:], ml.sigma[1:], (0, 1000)),
        ("window 0-958", ml.age, ml.sigma, (0, 958)),
    ):
        direct = pp.compare(
            pp.Events(age, sigma, window=window, dated="midpoint"), models="PT/100kyr", seed=1
        )
        assert rows.log10_bf[variant] == pytest.approx(direct.table.log10_bf[0], abs=0.07)


def test_the_summary_tracks_the_leading_set():
    result = pp.sensitivity("ML", models="PT/100kyr,Periodic/100kyr", variants="anti,blarge")
    summary = result.summary.set_index("variant")
    assert summary.same.to_dict() == {"none": True, "blarge": True, "anti": False}
    assert summary.joins["anti"] == "Periodic/100kyr"


def test_a_shift_loses_no_event():
    table = pp.sensitivity("HA", window=(0, 1000), models="Tilt/41kyr", variants="shift").table
    assert list(table.observed) == [16] * 3


def test_a_variant_that_lets_an_unforced_model_close_in_is_named():
    result = pp.sensitivity("DD", models="PT/100kyr,RandomWalk/100kyr", variants="blarge,anti")
    assert list(result.summary.unforced_close) == [False, False, True]
    assert "not established, under: anti" in " ".join(repr(result).split())
    with pytest.raises(pp.InputError, match="No variant applies"):
        pp.sensitivity("DD", models="PT/100kyr", variants="wide")
