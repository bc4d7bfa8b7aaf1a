import subprocess
import sys
from pathlib import Path

import pytest

import paleopace as pp

EVENTS = "age_ka,sigma_kyr\n13,3\n128,6\n244,8\n337,9\n712,8\n793,4\n"


def test_csv_prints_only_the_table(cli):
    run = cli(
        "compare HA HAML --window 0 2000 --forcing PT,Tilt --threshold linear,sigmoid"
        " --precision 0.01 --seed 1 --format csv"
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


def test_every_public_name_imports():
    assert all(getattr(pp, name).__doc__ for name in pp.__all__)
