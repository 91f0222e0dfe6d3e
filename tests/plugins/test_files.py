import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import socialrec_core as sr
from socialrec_core.cli import COMMANDS, main
from socialrec_core.evaluation.runs import Recipe, finish

GOOD = """
    import socialrec_core as sr

    print("loading")

    @sr.scorer
    def mine(data, power=1.0):
        return data.liked.sum(axis=0) ** power
"""
CLASS = """
    from dataclasses import replace
    import numpy as np
    from socialrec_core.models.method import Step, method
    from socialrec_core.models.scoring import Model

    class Mine(Model):
        def parts(self, users, items):
            return {{"all": np.zeros(len(users))}}

        def item_rows(self, users):
            return {rows}

    def steps(data, params, rng):
        {step}

    METHOD = replace(method("popular"), name="mine", steps=steps)
"""
STEP, ROWS = "yield Step(0, {}, Mine(data))", "np.zeros((len(users), len(self.data.items)))"
SCORER = "import socialrec_core as sr\n@sr.scorer\ndef mine(data):\n    return {}"
FAULTS = {
    "syntax": ("import numpy\ndef broken(:\n", 2, "SyntaxError"),
    "import": ("import numpy\n\nimport no_such_library\n", 3, "ModuleNotFoundError"),
    "exit": ("raise SystemExit(3)", 1, "SystemExit"),
    "declaration": ("import socialrec_core as sr\nsr.scorer(lambda data: 0, task='lists')", 2, "no task"),
    "training": (CLASS.format(rows=ROWS, step="yield 1 / 0"), 14, "ZeroDivisionError"),
    "inside a library": (CLASS.format(rows=ROWS, step="yield np.linalg.inv(3)"), 14, "LinAlgError"),
    "no step": (CLASS.format(rows=ROWS, step="return []"), 13, "no Step"),
    "no model": (CLASS.format(rows=ROWS, step="yield Step(0, {}, None)"), 13, "needs a Model"),
    "scoring": (CLASS.format(rows="self.missing", step=STEP), 11, "AttributeError"),
    "narrow rows": (CLASS.format(rows="np.zeros((len(users), 2))", step=STEP), 10, "shape"),
    "nan": (CLASS.format(rows=f"{ROWS} * np.nan", step=STEP), 10, "NaN"),
    "short vector": (SCORER.format("[1, 2]"), 2, "shape"),
    "nothing": (SCORER.format(""), 2, "returns nothing"),
    "scoring function": (SCORER.format("lambda users: {}['x']"), 4, "KeyError"),
}


def test_a_command_uses_the_plugin_and_its_parameters(plugin, capsys):
    words = ["evaluate", "films", "--model", "mine", "--folds", "1", "--json", "--set", "power=2"]
    assert main([*words, "--plugin", plugin(GOOD)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["parameters"] == {"power": 2}
    assert report["mean"]["recall@10"] == sr.evaluate("mine", sr.load("films"), folds=1)["recall@10"][0]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_command_has_the_option(command, capsys):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    assert "--plugin FILE.py" in capsys.readouterr().out


@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_names_its_file_and_line_and_leaves_the_other_models(fault, plugin, capsys):
    text, line, words = FAULTS[fault]
    command = ["evaluate", "classroom", "--folds", "1", "--plugin", plugin(text), "--model"]
    assert main([*command, "mine"]) == 2
    assert re.search(rf"mine\.py, line {line}: .*{words}", capsys.readouterr().err)
    assert main([*command, "popular"]) == 0


def test_a_missing_file_an_empty_one_and_a_taken_name_are_told_apart(plugin, capsys):
    assert main(["models", "--plugin", "absent.py"]) == 2
    assert "Cannot read the plug-in absent.py" in capsys.readouterr().err
    files = plugin("x = 1", "empty.py"), plugin(GOOD), plugin(GOOD, "again.py")
    assert main(["models", *(f"--plugin={each}" for each in files)]) == 0
    out, err = capsys.readouterr()
    assert "`mine`" in out
    assert "empty.py defines no model" in err
    assert re.search(r"again\.py: the name 'mine' is taken by .*mine\.py", err)


def test_a_plugin_imports_the_files_beside_it_and_may_register_itself(plugin):
    plugin("SCORE = 4", "plugin_neighbour.py")
    text = (
        "import socialrec_core as sr, plugin_neighbour as n\nsr.register(sr.scorer(lambda d: [n.SCORE] * 12))"
    )
    sr.register(plugin(text))
    assert sr.fit("lambda", sr.load("classroom")).predict("Bear", "Gym") == 4


def test_a_recipe_runs_in_a_process_that_lacks_the_file(plugin):
    """This is what a Dask worker does."""
    data, path = sr.load("classroom"), sr.register(plugin(GOOD))
    recipe = Recipe.of(data, "mine")
    Path(path).unlink()
    work = (
        "import pickle, sys; from socialrec_core.evaluation.runs import finish;"
        "print(finish(*pickle.load(sys.stdin.buffer)).scores)"
    )
    done = subprocess.run(
        [sys.executable, "-c", work], input=pickle.dumps((data, recipe)), capture_output=True
    )
    assert done.stdout.decode().splitlines()[-1] == str(finish(data, recipe).scores), done.stderr
    assert pickle.loads(pickle.dumps(recipe)) == recipe
