"""A pacing rule from outside the package is scored like the package's own."""

import numpy as np
import pytest
import slow_route

import paleopace as pp
from paleopace.models.priors import WholeNumbers


class Metronome(pp.Model):
    def simulator(self, grid):
        return lambda draws: grid.pack(grid.age % 100 == draws["offset"][:, None])


def metronome(low=0, high=99):
    return Metronome(
        name="Metronome", priors={"offset": WholeNumbers(low, high), "b": pp.Uniform(0.05, 0.05)}
    )


def test_an_outside_rule_gets_the_evidence_of_a_direct_sum():
    events = pp.read_events("ML", window=(0, 450))
    ratios = [
        np.exp(slow_route.log_ratio(np.arange(offset, 451, 100), 0.05, events))
        for offset in range(100)
    ]
    table = pp.compare(events, models=[metronome(), "PT/100kyr"], precision=0.005).table
    row = table.set_index("model").loc["Metronome"]
    assert row.log10_bf == pytest.approx(np.log10(np.mean(ratios)), abs=4 * row.error)


def test_a_rule_that_never_triggers_is_named_and_not_ranked():
    result = pp.compare("ML", models=[metronome(200, 300), "PT/100kyr"])
    assert list(result.table.model) == ["PT/100kyr"]
    assert "no draw ever triggers a termination in the window: Metronome" in result.verdict
    assert "Metronome" in repr(pp.compare("ML", models=metronome(200, 300)))


def test_masks_of_the_wrong_shape_are_refused():
    class Unpacked(pp.Model):
        def simulator(self, grid):
            return lambda draws: np.zeros((len(draws["b"]), len(grid.age)), bool)

    with pytest.raises(pp.InputError, match="must return uint32 masks"):
        pp.compare("ML", models=Unpacked(name="Unpacked", priors={}))


def test_a_saved_outside_rule_opens_but_does_not_run(tmp_path):
    result = pp.compare("ML", models=metronome())
    result.save(tmp_path / "r.json")
    loaded = pp.load(tmp_path / "r.json")
    assert loaded.table.equals(result.table)
    with pytest.raises(pp.InputError, match="Metronome cannot be run from a saved result"):
        loaded.repeat()
