import numpy as np
import pytest

import paleopace as pp

DETAILS = {"window": (0, 500), "dated": "midpoint"}


def test_the_paper_sets():
    counts = {"HA": 36, "HB": 36, "HP": 37, "LR04": 37, "LRH": 36, "DD": 12, "MS": 12, "ML": 12}
    counts |= dict.fromkeys(["HADD", "HAMS", "HAML"], 32)
    for name, count in counts.items():
        assert len(pp.read_events(name)) == len(pp.read_events(f"{name}-printed")) == count
    assert [name for name in counts if pp.read_events(name).tuned == "yes"] == [
        "LR04",
        "MS",
        "ML",
        "HAMS",
        "HAML",
    ]
    assert 532 in pp.read_events("ml").age
    assert list(pp.read_events("ML-printed").age).count(621) == 2


def test_the_misprints_put_cmf_ahead_of_pt():
    table = pp.compare("ML-printed", models="PT/100kyr,CMF/100kyr").table
    assert table.model[0] == "CMF/100kyr"
    assert 0.45 < table.log10_bf[0] - table.log10_bf[1] < 0.75


def test_order_and_sign_do_not_matter():
    events = pp.Events([-337, -13, -128], [3, 1, 2], **DETAILS)
    assert (list(events.age), list(events.sigma)) == ([13, 128, 337], [1, 2, 3])


def test_window_ends_are_inside_and_gaps_are_not():
    gaps = [(200, 260), (250, 300), (600, 700)]
    events = pp.Events([0, 200, 270, 500, 501], 1, gaps=gaps, **DETAILS)
    assert (list(events.age), events.left_out) == ([0, 200, 500], 2)
    assert events.observed == ((0, 200), (300, 500))


@pytest.mark.parametrize(
    ("age", "sigma", "details", "cause"),
    [
        ([11, -124, 250], 5, {}, "mixed sign .-124 in row 2"),
        ([11, 124, 11], 5, {}, "listed twice .rows 1 and 3"),
        ([11, np.nan], 5, {}, "row 2 is missing"),
        ([11, 124], [5, -1], {}, "row 2 .* negative"),
        ([11, 124], [5], {}, "2 ages but 1"),
        (["x"], 5, {}, "must be numbers"),
        ([], 5, {}, "lists 0 events"),
        (np.arange(6000), 5, {}, "1 to 5,000"),
        ([11_000, 124_000], 5, {}, "no event lies in the window"),
        ([11], 5, {"window": (500, 0)}, "empty"),
        ([11], 5, {"dated": "start"}, "onset, midpoint, end"),
        ([11], 5, {"window": None, "dated": None}, r'window=\(0, 70\), dated="midpoint"'),
    ],
)
def test_bad_events_name_their_cause(age, sigma, details, cause):
    with pytest.raises(pp.InputError, match=cause):
        pp.Events(age, sigma, **(DETAILS | details))


def test_a_window_cannot_reach_past_the_complete_list():
    with pytest.raises(pp.InputError, match="complete only over 0-1000 ka"):
        pp.compare("ML", window=(0, 2000))
