import numpy as np
import pytest

import paleopace as pp
from paleopace.core.spelling import spelled_as_flags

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
    table = pp.compare("ML-printed", models="PT/100kyr,CMF/100kyr", likelihood="paper").table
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
        ([11], 5, {"window": None, "dated": None}, r"window=\(0, 70\), dated=.midpoint."),
    ],
)
def test_bad_events_name_their_cause(age, sigma, details, cause):
    with pytest.raises(pp.InputError, match=cause):
        pp.Events(age, sigma, **(DETAILS | details))


def test_a_window_cannot_reach_past_the_complete_list():
    with pytest.raises(pp.InputError, match="complete only over 0-1000 ka"):
        pp.compare("ML", window=(0, 2000))


@pytest.fixture
def read(tmp_path):
    def call(text, **options):
        (path := tmp_path / "list.csv").write_text(text, "utf-8")
        with spelled_as_flags():
            return pp.read_events(path, **(DETAILS | options))

    return call


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Age (yr BP),1 sigma\n128000,6000\n13500,2000\n", {}),
        ("Age (Ma),sigma (kyr)\n0.0135,2\n0.128,6\n", {}),
        ("age_ka,sigma\n13.5,2 # well dated\n# a remark\n128,6\n", {}),
        ("time_kyr,sigma\n-13.5,2\n-128,6\n", {}),
        ("My list\n\nTermination;AGE (KA);\u00b12\u03c3\nI;13,5;4\n;;\nII;128;12\n", {}),
        ("Termination Age_ka SD\n1 13.5 2\n2 128 6\n", {}),
        ("age_ka,error (95%)\n13.5,3.92\n128,11.76\n", {}),
        ("age_ka,+-\n13.5,4\n128,12\n", {"sigma_level": 2}),
        ("age_ka,sigma,d18O,d18O sd\n13.5,2,3,1\n128,6,3,1\n", {}),
        ("age_ka,2SD,Duration (kyr),Duration sd (kyr)\n13.5,4,8,1\n128,12,7,1\n", {}),
        ("13.5,2\n128,6\n", {"age": 1, "error_column": 2, "age_unit": "ka", "sigma_level": 1}),
    ],
)
def test_every_form_gives_the_same_events(read, text, options):
    events = read(text, **options)
    assert (list(events.age), list(events.sigma)) == ([13.5, 128], pytest.approx([2, 6], rel=1e-4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age_ka,error\n13,2\n128,6\n", "--sigma-level"),
        ("age_ka,\u00b1\n13,2\n128,6\n", "--sigma-level"),
        ("age,sigma\n13,2\n128,6\n", "--age-unit"),
        ("age_ka\n13\n128\n", "in kyr, with --sigma"),
        ("age_ka\n13,5\n128,5\n", "more cells than the header"),
        ("onset_ka,end_ka,sigma\n18,8,2\n133,123,6\n", "--age"),
        ("age_ka,sigma\n11,2\n-124,6\n240,5\n", "mixed sign .-124 in line 3"),
        ("age_ka,sigma\n13,2\n128,6\n13.0,5\n", "listed twice .line 2 and line 4"),
        ("age_ka,sigma\n13,2\n128,\n", "error in line 3 is missing"),
        ("name,age_ka,sigma\nI,13,2\nII,128,6\nIII,,\n", "age in line 4 is missing"),
        ("age_ka,sigma\n13,2\nhiatus\n128,6\n244,5\n337,5\n", "lines 2-2.*lines 4-6"),
        ("age_ka,d18O,sigma\n" + "".join(f"{age},3,1\n" for age in range(30)), "paleopace detect"),
        ("age_ka,sigma\n13,2\n-999,6\n", "age in line 3 is missing"),
        ("age_ka,sigma\n13,2\n128,6\n?,?\n", "line 4 is missing"),
        ("age_ka,sigma\n13,2\n128,6\nunknown,unknown\n", "line 4"),
        ("age_ka,sigma\n13,2000\n128,6000\n", "exceed the oldest age"),
        ("age_ka,sigma,major\n13,2,yes\n128,6,\n", "line 3, not yes or no"),
        ("age_ka,sigma\n13,2\n128,no error given\n244,5\n337,5\n", "'no error given' .line 3"),
        ("age_ka,sigma\n13 ka BP,2\n128,6\n244,5\n", "'13 ka BP' .line 2"),
        ("age_ka,sigma\nno age,2\n128,6\n244,5\n", "'no age' .line 2"),
        ("name,age_ka,sigma\nI,13,2\nII,128,6\nIII,244 ka BP\n", "'244 ka BP' .line 4"),
        ("name,age_ka,sigma\nI,13,2\nII,128,6\nMean,70.5,4\n", "line 4 is a 'Mean'"),
        ("age_ka,Amplitude (SD)\n13,2\n128,6\n", "no column is clearly the age error"),
        ("age_ka;error (2 sigma, %)\n13;2\n128;6\n", "relative error"),
        ("n,Age (ka) +-\nI,13 \u00b1 2\nII,128 \u00b1 6\n", "--sigma-level"),
        ("# gap: 0.02 0.06 Ma\nage_ka,sigma\n13,2\n", "its gap.*not two ages in ka"),
        ("# paleopace events: 2\nage_ka,sigma\n13,2\n", "later release"),
    ],
)
def test_a_doubtful_list_is_refused(read, text, cause):
    with pytest.raises(pp.InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "lines",
    [
        "# gaps: 20-60, 70-80",
        " ## Gap (ka) = 20 60\n# gap: none\n,# gap: 70\u201380 kyr",
        "# GAP: 20 to 60 ka\n# gap: 70,80",
    ],
)
def test_gaps_as_people_type_them(read, lines):
    assert read(f"{lines}\nage_ka,sigma\n13,2\n128,6\n").gaps == ((20, 60), (70, 80))


def test_a_comparison_says_how_the_file_was_read(read):
    result = pp.compare(read("age_ka,2SD\n13,2\n128,6\n"), models="Tilt/100kyr")
    assert "converted from 2 sigma to 1 sigma" in " ".join(repr(result).split())


def test_an_events_file_of_format_1_after_a_spreadsheet_has_sorted_and_cut_it(read):
    events = read(
        "# paleopace events: 1;;;\n# window: 0 500;;;\n# gap: 20 60;;;\n# dated: midpoint;;;\n"
        '"# source: a; b";;;\nage_ka;sigma_kyr;major;event;corr_1;corr_2;corr_3\n'
        "244;8;no;3;0,25;0,5;1\n13;3;yes;1;1;0,5;0,25\n",
        window=None,
        dated=None,
    )
    assert (events.window, events.gaps, list(events.major)) == (
        (0, 500),
        ((20, 60),),
        [True, False],
    )
    assert events.correlation.tolist() == [[1, 0.25], [0.25, 1]]
    assert events.source.endswith("a; b")


def test_major_events():
    twelve = pp.read_events("ML").age
    for name in ("HA", "HB", "HP", "LR04", "LRH", "DD", "HAML"):
        major = pp.read_events(name, only="major")
        assert (major.name, major.window) == (f"{name} major", (0, 1000))
        assert np.abs(major.age - twelve).max() < 20  # half the spacing of minor events
    assert pp.read_events("HA", only="major", window=(0, 2000)).window == (0, 2000)
    with pytest.raises(pp.InputError, match="does not say which events are major"):
        pp.read_events(pp.Events([13], 1, **DETAILS), only="major")
    with pytest.raises(pp.InputError, match="True or False for each"):
        pp.Events([13, 128], 1, major=[True], **DETAILS)
