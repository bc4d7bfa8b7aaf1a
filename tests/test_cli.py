import json
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.text import Text

import paleopace as pp
from paleopace.plots.style import figure_of

EVENTS = "age_ka,sigma_kyr\n13,3\n128,6\n244,8\n337,9\n712,8\n793,4\n"


def test_csv_prints_only_the_table(cli):
    run = cli(
        "compare HA HAML --window 0 2000 --forcing PT,Tilt --threshold linear,sigmoid"
        " --likelihood paper --precision 0.01 --seed 1 --format csv"
    )
    table = run.table()
    assert list(table)[:7] == [
        "events",
        "young_ka",
        "old_ka",
        "model",
        "log10_bf",
        "error",
        "converged",
    ]
    assert len(table) == 8
    assert table.error.max() <= 0.01
    assert "Verdict on HAML" in run.err


def test_a_users_file_with_saved_result_and_plot(cli):
    Path("mine.csv").write_text(EVENTS)
    run = cli(
        "compare mine.csv --window 0 800 --dated midpoint --model PT/100kyr,Tilt/41kyr"
        " --prior 100kyr.h0=80:140 -o result.json --plot result.png"
    )
    assert "PT/100kyr*" in run.out
    assert "h0=80:140" in run.out
    assert "circular" in run.out
    assert Path("result.png").read_bytes().startswith(b"\x89PNG")
    assert cli("load result.json").out == cli("load result.json --repeat").out == run.out
    assert "at least 1" in cli("load result.json --repeat --threads 0").err


def test_one_message_asks_for_everything_and_its_command_runs(cli):
    Path("my events.csv").write_text(EVENTS)
    asked = cli("compare 'my events.csv' --model PT/100kyr")
    assert asked.status == 2
    assert "between 337 and 712 ka" in asked.err
    command = asked.err.splitlines()[-1].strip()
    assert command.endswith("--window 0 860 --dated midpoint --gap 394 654")
    assert "without 394-654 ka" in cli(command.removeprefix("paleopace")).out


def test_a_header_stands_in_for_flags(cli):
    Path("a.csv").write_text(
        "# window: 0 800\n# dated: onset\n# gap: 400 650\n# tuned: no\n" + EVENTS
    )
    Path("b").mkdir()
    Path("b/a.csv").write_text(EVENTS)
    flags = "--window 0 800 --dated onset --gap 400 650 --tuned no"
    by_header = cli("compare a.csv --model PT/100kyr")
    assert by_header.status == 0
    assert by_header.out == cli(f"compare b/a.csv --model PT/100kyr {flags}").out


def test_a_formula_in_a_name_stays_text_in_csv(cli):
    Path("=1+1.csv").write_text(EVENTS)
    run = cli("compare =1+1.csv --window 0 800 --dated end --model PT/100kyr --format csv")
    assert run.table().events[0] == "'=1+1"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("XX", "neither a file nor a built-in event set"),
        ("ML --model PT", "FORCING/THRESHOLD"),
        ("ML --model XY/100kyr", "Unknown forcing 'XY'"),
        ("ML --threshold 50kyr", "Unknown threshold"),
        ("ML --forcing Insolation:95N:90", "90S to 90N"),
        ("ML --solution La2010a", "Unknown orbital solution"),
        ("ML --window 500 500", "empty"),
        ("ML --window 20 100", "no event lies in the window"),
        ("ML --window 0 nan", "two ages"),
        ("ML --window 0 x", "--window"),
        ("ML --gap 0 1000", "no event lies"),
        ("ML --prior 100kyr.h0=140:80", "reversed"),
        ("ML --prior h0", "Cannot read the prior"),
        ("HAML --forcing PT --prior tau=0:500", "tau cannot be shorter"),
        ("ML --step 0", "time step"),
        ("ML --step 0.00001", "time steps"),
        ("ML --precision 0", "precision"),
        ("ML --samples 1", "samples"),
        ("ML --seed -1", "seed"),
        ("ML --threads 0", "threads"),
        ("ML --format xml", "Unknown format"),
        ("ML -o nowhere/r.json", "does not exist"),
        ("ML -o events.csv", ".json"),
        ("ML --plot figure.doc", ".png"),
        ("ML --likelihood exact", "Unknown likelihood"),
        ("ML --likelihood paper --table pacing", "no verdict on pacing"),
        ("ML --likelihood paper --prior missed=0", "matches none"),
        ("ML --tuned no", "known to be orbitally tuned, so --tuned no"),
        ("ML --bogus", "--bogus"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    run = cli(f"compare {arguments}")
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
    assert len(run.err.splitlines()) == 1


def test_help_imports_nothing_heavy():
    script = "import sys; from paleopace.cli.main import run; run(['compare', '--help']); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "--window" in printed.stdout
    assert not {"numpy", "numba", "pandas", "matplotlib"} & set(printed.stdout.split())


@pytest.mark.parametrize(
    "command",
    [
        "compare DD --model PT/100kyr",
        "compare DD --model PT/100kyr --table pacing",
        "compare DD --threshold 100kyr --forcing Periodic,Eccentricity,Precession,Tilt,EP,ET,PT,EPT"
        " --table inclusion --samples 1000",
        "posterior CAVES --model Tilt/100kyr --table events --samples 5000",
        "sensitivity CAVES --model Tilt/100kyr --variant anti --table summary",
        "calibrate CAVES --model Tilt/100kyr -n 2",
        "discriminate CAVES --model Tilt/100kyr,PT/100kyr -n 1",
    ],
)
def test_every_output_names_its_likelihood_and_an_unusual_solution(cli, command):
    run = cli(f"{command} --solution La1993_01 --precision 0.05 --format csv -o r.json")
    table, saved = run.table(), pp.load("r.json")
    assert (
        set(table.likelihood)
        == {json.loads(Path("r.json").read_text())["likelihood"]}
        == {"paired"}
    )
    assert set(table.solution) == {"La1993_01"}
    figure = figure_of(saved.plot())
    drawn = " ".join(text.get_text() for text in figure.findobj(Text))
    for text in (cli("load r.json").out, drawn):
        assert "the paired likelihood, orbital solution La1993_01" in " ".join(text.split())


def test_outputs_without_a_likelihood_name_an_unusual_solution(cli):
    for command in ("simulate --model PT/100kyr", "rayleigh CAVES"):
        assert set(cli(f"{command} --solution La1993_01 --format csv").table().solution) == {
            "La1993_01"
        }
    assert "solution" not in cli("simulate --model PT/100kyr --format csv").table()


def test_an_unconverged_value_is_said_once(cli, recwarn):
    run = cli("compare DD --model PT/100kyr --samples 100")
    assert (run.out + run.err).count("provisional") == 1
    assert not recwarn


def test_a_window_from_zero_is_narrowed_to_a_cores_top(cli):
    Path("core.csv").write_text("# window: 0.038 800\n# dated: midpoint\n" + EVENTS)
    command = "compare core.csv --model PT/100kyr --likelihood paper"
    run = cli(f"{command} --window 0 500 --format csv")
    assert (run.table().young_ka[0], run.table().old_ka[0]) == (0.038, 500)
    assert "narrowed to 0.038-500 ka" in run.err
    Path("core.csv").write_text("# window: 12 800\n# dated: midpoint\n" + EVENTS)
    assert "complete only over 12-800 ka" in cli(f"{command} --window 0 500").err


def test_a_pgf_figure_without_tex_gets_one_line(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = cli("simulate --model PT/100kyr --plot x.pgf")
    assert (run.status, len(run.err.splitlines())) == (2, 1)
    assert "Use .pdf" in run.err
