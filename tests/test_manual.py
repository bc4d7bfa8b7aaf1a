"""The manual's `sh` and `python` examples run, in order."""

import re
from pathlib import Path

import pytest

from paleopace.inference.samplers import trees

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize("page", ["tutorial.md", "own-model.md", "analyses.md", "models.md"])
def test_the_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr(trees, "LONGEST_SEARCH", 100)  # no value is read
    monkeypatch.setattr(trees, "DRAWS_PER_VARIANCE", 1)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    namespace = {}
    for language, code in blocks:
        if language == "python":
            if "class Leaky" in code:
                Path("mine.py").write_text(code)
            exec(code, namespace)
            continue
        for line in code.splitlines():
            command, _, target = line.removeprefix("paleopace ").partition(" > ")
            run = cli(command)
            assert run.status == 0, run.err
            if target:
                Path(target).write_text(run.out)


def test_the_manual_names_every_public_function():
    import paleopace as pp

    manual = (DOCS / "analyses.md").read_text("utf-8")
    assert [name for name in pp.__all__ if name.islower() and f"`{name}`" not in manual] == []
