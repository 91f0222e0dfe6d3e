"""The docs' examples run, and what they say of the code is still so."""

import ast
import re
import shlex
from pathlib import Path

import pytest

from socialrec_core.cli import main
from socialrec_core.cli.models import model_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def run_python(page):
    names = {"__name__": __name__}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    return names


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"sr", "METHOD"} & set(run_python(page))


@pytest.mark.parametrize(
    "line", [line for page in PAGES for block in blocks(page, "bash") for line in block.splitlines()]
)
def test_commands_run(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command, *words = shlex.split(line, comments=True)
    assert (command, main(words)) == ("socialrec", 0)
    assert capsys.readouterr().out


def test_the_table_of_models_is_the_declared_one():
    assert model_table() in (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_imports_point_one_way():
    layers = [
        "compute",
        "data",
        "graphs",
        "solvers",
        "models",
        "evaluation",
        "explain",
        "history",
        "plots",
        "papers",
        "ui",
        "cli",
    ]
    wrong = []
    for depth, layer in enumerate(layers):
        barred = [f"socialrec_core.{later}" for later in layers[depth + 1 :]]
        barred += ["streamlit"] * (layer not in ("ui", "cli"))
        for file in (ROOT / "socialrec_core" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    module = getattr(node, "module", None) or node.names[0].name
                    wrong += [(file.name, module)] * module.startswith(tuple(barred))
    assert wrong == []
