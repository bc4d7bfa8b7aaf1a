import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

import paleopace as pp
from paleopace.analyses.planning import plan
from paleopace.analyses.variants import RECORD_VARIANTS, VARIANTS
from paleopace.inference.samplers import trees
from paleopace.paper import claims, reproduction
from paleopace.reporting import chapters, examination, further_methods
from paleopace.reporting.methods import methods

HOLDS, WEAKLY, FAILS, UNTESTED = {"holds"}, {"holds weakly"}, {"does not hold"}, {"not evaluated"}
NEAR_THE_LINE = HOLDS | WEAKLY  # within two Monte Carlo errors of it
# Under the paper's likelihood, as release 0.1.0 found them, and under the paired one.
OUTCOMES = {
    "Tilt leads the early Pleistocene": (WEAKLY, FAILS),
    "PT leads the major terminations": (WEAKLY, FAILS),
    "PT beats tilt alone on them": (WEAKLY, HOLDS),
    "PT leads them from 800 ka too": (WEAKLY, FAILS),
    "PT beats tilt alone from 800 ka too": (WEAKLY, HOLDS),
    "PT with a sigmoid leads the hybrid sets": (WEAKLY, WEAKLY),
    "The sigmoid beats the linear trend on them": (WEAKLY, NEAR_THE_LINE),
    "Tilt alone suffices for major and minor terminations, 0-1000 ka": (FAILS, FAILS),
    "Tilt alone suffices for major and minor terminations, 0-2000 ka": (WEAKLY, FAILS),
    "Eccentricity adds nothing": (WEAKLY, WEAKLY),
    "Inclination is below the uniform model": (WEAKLY, FAILS),
    "GPI is below the uniform model": (UNTESTED, UNTESTED),
    "No lag is needed": (HOLDS, NEAR_THE_LINE),
    "Reversing the forcing's sign is worse": (HOLDS, HOLDS),
    "The precession phase lies within 50 degrees of zero": (WEAKLY, FAILS),
    "The transition is near 715 ka": (WEAKLY, WEAKLY),
    "The transition lasts about 220 kyr": (WEAKLY, WEAKLY),
    "The true model is picked out of simulated data": (FAILS, FAILS),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    name = "<script>document.title='x'</script> $a_{$"
    events = replace(pp.read_events("HA", window=(0, 700)), name=name)
    path = tmp_path_factory.mktemp("report") / "report.html"
    pp.report(events, path, models="PT/100kyr,Tilt/41kyr,Periodic/100kyr", n=10, likelihood="paper")
    return path


@pytest.fixture(scope="module")
def redone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "notes.txt").write_text("mine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PALEOPACE_DATA", str(tmp_path_factory.mktemp("no_data")))
        # The long search is for cells far below those that the claims quote.
        patch.setattr(trees, "LONGEST_SEARCH", 100)
        patch.setattr(trees, "DRAWS_PER_VARIANCE", 1)
        return pp.reproduce(folder)


def test_a_report_has_every_analysis_for_all_and_for_major_events(page):
    html = page.read_text("utf-8")
    for heading in (
        "Posterior of",
        "Sensitivity on",
        "Correlated age errors",
        "Calibration on",
        "Phase test on",
    ):
        assert html.count(f"<h3>{heading}") == 2
    for text in (
        "10 forcings from the wrong epoch",
        "Paillard1998",
        "What to cite",
        "Laskar et al. (2004)",
        "over 0-700 ka",
    ):
        assert text in html
    assert "<script" not in html
    assert not re.search(r'(src|href)="(?!data:|#)', html)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("fixture", ["page", "redone"])
def test_the_pages_fit_wide_and_narrow_browsers(fixture, request):
    made = request.getfixturevalue(fixture)
    path = made if fixture == "page" else made.folder / "report.html"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for width in (1280, 360):
            tab = browser.new_page(viewport={"width": width, "height": 800})
            tab.goto(path.as_uri())
            assert tab.title() != "x"
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert (
                tab.evaluate("[...document.images].filter(image => image.naturalWidth).length")
                >= 10
            )


def test_the_reproduction_runs_without_downloads_and_says_what_is_missing(redone, reference):
    names = {path.name for path in redone.folder.iterdir()}
    figures = {f"figure{n:02}.{kind}" for n in range(1, 11) for kind in ("png", "pdf", "csv")}
    assert names == figures | {"table1.csv", "table2.csv", "claims.csv", "report.html", "notes.txt"}
    assert re.search(
        "Missing: GPI .* HA, HB, HP and LRH .* `paleopace.fetch", " ".join(repr(redone).split())
    )
    grid = pd.read_csv(redone.folder / "figure07.csv")
    assert len(grid) == 642 - 32
    assert grid.converged.all()
    both = reference.merge(grid, on=["events", "young_ka", "old_ka", "model"])
    assert len(both) == (reference.forcing != "GPI").sum()
    assert (both.log10_bf_x - both.log10_bf_y).abs().median() < 0.015
    for name in ("figure07", "figure08", "figure09", "figure10"):
        assert set(pd.read_csv(redone.folder / f"{name}.csv").likelihood) == {"paper"}


def test_every_claim_has_its_known_outcome(redone):
    table = redone.table.set_index("claim")
    assert list(table.index) == list(OUTCOMES)
    for claim, (paper, paired) in OUTCOMES.items():
        assert table.outcome[claim] in paper, claim
        assert table.paired_outcome[claim] in paired, claim


@pytest.fixture(scope="module")
def examined():
    study = plan(
        "CAVES", {"models": "PT/100kyr,Tilt/41kyr,Tilt/100kyr", "window": (0, 450), "samples": 2000}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(examination, "FOLLOWED", 1)
        return examination.Examination.of(study, ("anti", "bsmall"), None, "La2004", 20, None)


def test_the_summary_and_the_sensitivity_table_quote_the_same_leads(examined):
    lead = examined.comparison.pacing.log10_ratio[0]
    assert examined.sensitivity.summary.log10_ratio[0] > lead + 0.2  # that of the best model alone
    section = chapters.chapters(examined)[2].blocks[0]
    said = " ".join(chapters.summary(examined).paragraphs)
    assert f"by a factor of {section.table['forced over unforced'][0]}." in said
    assert "is an estimate" in section.paragraphs[0]
    assert "The sensitivity analysis agrees in all" in said
    assert "sign was reversed (anti). The lead then falls below 10" in said
    assert "not established, under: anti." in " ".join(section.paragraphs)


def test_a_reversed_forcing_counts_against_the_verdict_only_if_it_makes_a_lead():
    variants = pd.DataFrame(
        {"variant": ["none", "anti", "lag", "phi"], "verdict_changes": [False, True, True, False]}
    ).assign(log10_ratio=0.0)
    paced, unpaced = (chapters.sensitivity_says(variants, leads)[0] for leads in (True, False))
    assert "in 1 of the 2 variants" in paced and paced.endswith("falls below 10 under: lag.")
    assert "in 2 of the 3 variants" in unpaced and unpaced.endswith("reaches 10 under: anti, lag.")


def methods_of(*parts):
    text, cited = methods(parts)
    return " ".join(text.paragraphs), " ".join(cited.paragraphs)


def test_the_methods_name_what_was_run_and_nothing_else(examined):
    text, cited = methods_of(examined)
    for said in (
        "2,000 plain prior draws",
        "10 times that of the uniform model",
        "posterior of the leader, PT/100kyr",
        "under 2 variants",
        "sign reversed",
        "background of spurious events",
        "20 surrogate forcings",
        "over 100 and 500 kyr",
        "Rayleigh's R",
    ):
        assert said in text
    for not_run in ("left out", "shorter windows", "Geurts", "given random phases", "detected"):
        assert not_run not in text
    assert "Huybers & Wunsch (2005), Nature" in cited
    assert "Ganopolski (2024)" in cited
    assert "Geurts" not in cited


def test_the_methods_say_how_the_major_terminations_were_treated_differently(examined):
    text, _ = methods_of(examined, replace(examined, calibration=None, phases="Too few."))
    first, major = text.split("We repeated the analysis on")
    assert "surrogate" in first
    assert "none was calibrated. No phase test was made. Too few." in major
    assert "sign reversed" not in major


def test_the_methods_cover_detection_and_the_sampler(examined, tmp_path):
    found = pp.detect("LR04", window=(0, 450), sigma=4)
    found.save(tmp_path / "events.csv")
    for events in (found, tmp_path / "events.csv"):
        study = plan(events, {"models": "PT/100kyr,Tilt/41kyr,Tilt/100kyr"})
        tables = {"table": examined.comparison.table, "pacing": examined.comparison.pacing}
        comparison = SimpleNamespace(study=study, reference=None, inclusion=[], **tables)
        text, cited = methods_of(replace(examined, comparison=comparison))
        assert "builds on Huybers (2007): each is a fall in d18O" in text
        assert "They have independent age errors from" in text
        assert "at most 0.02 in log10" in text
        assert "Geurts, Ernst & Wehenkel (2006)" in cited
        assert "Huybers (2007), Quat" in cited


def test_the_methods_have_words_for_every_variant():
    worded = {name for names in further_methods.VARIANTS_IN_WORDS.values() for name in names}
    # The other likelihood goes by its name, and a report does not vary the detector.
    assert {*VARIANTS, *RECORD_VARIANTS} - worded == {"likelihood", "detector"}


@pytest.mark.parametrize("paced", [True, False])
@pytest.mark.parametrize("passed", [True, False])
def test_the_summary_says_when_a_check_disagrees_with_the_verdict(examined, paced, passed):
    comparison, calibration, phases = examined.comparison, examined.calibration, examined.phases
    part = replace(
        examined,
        comparison=replace(
            comparison, cells=comparison.cells.assign(log10_bf=9.0 if paced else 0.0)
        ),
        calibration=replace(
            calibration, null=calibration.null.assign(log10_bf=-99 if passed else 99)
        ),
        phases=replace(phases, tests=phases.tests.assign(critical_r=0 if passed else 1)),
    )
    said = " ".join(chapters.summary(part).paragraphs)
    assert ("The calibration disagrees" in said) == (paced != passed)
    assert ("The phase test disagrees" in said) == (paced != passed)


@pytest.mark.parametrize(
    ("ratios", "needless", "outcome"),
    [
        ([1.2, 3], False, "holds"),
        ([0.8, 3], False, "holds weakly"),
        ([-0.1, 3], False, "does not hold"),
        ([-0.1, -3], True, "holds"),
        ([0.8, -3], True, "holds weakly"),
        ([1.2, -3], True, "does not hold"),
    ],
)
def test_a_claim_is_as_good_as_its_worst_ratio(ratios, needless, outcome):
    assert claims.judged("", "", dict(enumerate(ratios)), True, needless)["outcome"] == outcome


def test_an_interrupted_run_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    def interrupted(*_):
        [drafts] = tmp_path.glob("*/.paleopace-*")
        (drafts / "report.html").write_text("new")
        raise KeyboardInterrupt

    monkeypatch.setattr(reproduction, "run_experiments", interrupted)
    (tmp_path / "old").mkdir()
    (tmp_path / "old/report.html").write_text("old")
    for folder in ("old", "new"):
        with pytest.raises(KeyboardInterrupt):
            pp.reproduce(tmp_path / folder)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "report.html"]
    assert (tmp_path / "old/report.html").read_text() == "old"
