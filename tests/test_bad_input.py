import json
from pathlib import Path

import learners
import pytest
from conftest import SOLUTIONS, write

RIGHT = learners.function()
HEAD = "import os, sys, torch\ndef adamw_step(p, g, m, v, t, **settings):\n    "

BAD = {
    "empty": (" \n", "is empty", None),
    "syntax": ("x = 1\ny = (", "Syntax error", 2),
    "not UTF-8": (RIGHT.encode("utf-16"), "not UTF-8", None),
    "missing package": ("\nimport jaxtyping_not_here", "'jaxtyping_not_here', which is not installed", 2),
    "wrong name": ("def adam_step(): pass", "no function called adamw_step. It defines adam_step", 1),
    "wrong signature": (
        "\ndef adamw_step(p, g, m, v, t, lr, betas, eps, wd): pass",
        "weight_decay by keyword",
        2,
    ),
    "not an optimizer": ("class AdamW:\n    def step(self): pass", "subclass of torch.optim.Optimizer", 2),
    "no eps": (learners.optimizer().replace("eps=1e-8, ", ""), "no argument for eps", 6),
    "exception": (HEAD + "return 1 / 0", "ZeroDivisionError", 3),
    "inside torch": (HEAD + "return torch.nn.functional.linear(p, g[:1])", "RuntimeError", 3),
    "returns nothing": (HEAD + "pass", "returned None", 2),
    "returns two": (HEAD + "return p, m", "tuple of 2 items", 2),
    "returns arrays": (HEAD + "return p.numpy(), m, v", "as ndarray", 2),
    "exits at import": ("import sys\nsys.exit(0)", "sys.exit()", 2),
    "exits in a call": (HEAD + "sys.exit(0)", "sys.exit()", 3),
    "asks for input": ("input()", "input()", 1),
    "hard exit": (HEAD + "os._exit(0)", "ended the process", None),
    "segfault": ("import ctypes\nctypes.string_at(0)", "crashed Python", None),
    "endless recursion": (HEAD + "return adamw_step(p, g, m, v, t)", "RecursionError", 3),
    "an unprintable exception": ("class E(Exception):\n    __str__ = None\nraise E", "raised E", 3),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_one_message_at_the_learners_line(grade, case):
    source, message, line = BAD[case]
    report = grade(source)
    assert (report.passed, report.score) == (False, 0)
    assert message in report.problem.message
    location = report.problem.location
    assert (location and (location.file, location.line)) == (line and ("adamw.py", line))
    assert len(report.failures) <= 1


def test_nan_is_called_nan(grade):
    report = grade(learners.function(last="w = w * torch.nan"))
    assert "is NaN" in report.lead.message
    assert report.score < 15


def test_points_earned_before_a_crash_are_kept(grade):
    report = grade("import os\n" + learners.function(first="t > 1000 and os._exit(1)"))
    assert [tier.status for tier in report.tiers] == ["passed", "passed", "failed", "not_run"]
    assert 40 < report.score < 85


def test_a_missing_path_and_a_folder_without_code(session):
    assert "does not exist" in session.grade(Path("nowhere")).problem.message
    assert "only essay.pdf" in session.grade(write("work/essay.pdf", "%PDF").parent).problem.message


@pytest.mark.parametrize(
    "line", ["from helper import *", "from .helper import *", "from course.optim.helper import *"]
)
def test_a_folders_modules_import_each_other(session, line):
    write("course/optim/helper.py", RIGHT)
    write("course/optim/adamw.py", line)
    report = session.grade(Path("course"))
    assert (report.passed, report.source) == (True, "optim/adamw.py")


def test_an_error_in_a_sibling_is_located_there(session):
    write("work/helper.py", "\n1 / 0")
    assert (
        str(session.grade(write("work/adamw.py", "import helper").parent).problem.location) == "helper.py:2"
    )


@pytest.mark.parametrize(
    ("right", "others"),
    [
        ("adamw.py", ["adamw (1).py", "old/adamw.py"]),
        ("adamw-2.py", ["adamw-1.py"]),
        ("AdamW (1).py", ["train.py"]),
        ("torch.py", []),
        ("optimizer.py", ["tests/test_it.py", ".venv/adamw.py", "__MACOSX/adamw.py"]),
    ],
)
def test_the_solution_is_picked_out_of_a_folder(session, right, others):
    for name in others:
        write(f"work/{name}", learners.function("no_decay"))
    write(f"work/{right}", RIGHT)
    report = session.grade(Path("work"))
    assert (report.passed, report.source) == (True, right)


def test_an_ambiguous_folder_lists_the_candidates(session):
    write("work/one.py", RIGHT), write("work/two.py", RIGHT)
    assert "one.py, two.py. Keep only one, as adamw.py" in session.grade(Path("work")).problem.message


def notebook(*cells):
    code = [
        {"cell_type": "code", "outputs": [float("nan")], "source": cell.splitlines(keepends=True)}
        for cell in cells
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *code]})


def test_a_notebook_is_graded_without_its_magics(grade):
    cells = [
        "%pip install torch\n!ls \\\n -l\nfiles = !ls\nprint?",
        "%%bash\nrm nothing",
        "if True:\n    !echo hello\nodd = (7\n% 2)\nassert odd == 1",
        "%%time\n" + RIGHT,
        "display(1)",
    ]
    assert grade(notebook(*cells), "adamw.ipynb").passed


def test_a_cell_that_fails_after_the_solution_costs_nothing(grade):
    cells = [
        "pip install torch\nget_ipython().system('ls')\n%time x = 3\nassert x",
        RIGHT,
        "import a_plotting_library",
    ]
    report = grade(notebook(*cells), "adamw.ipynb")
    assert (report.passed, "cell 4, line 1" in report.notes[0]) == (True, True)
    rewritten_later = grade(notebook(*cells, learners.function("no_decay")), "adamw.ipynb")
    assert (rewritten_later.score, rewritten_later.problem.location.cell) == (0, 4)


@pytest.mark.parametrize(
    "cell", ["class TestAdamW: pass\nimport sys\nsys.exit()", "for _ in range(10**12):\n    pass"]
)
def test_a_cell_that_exits_or_trains_on_after_the_solution_costs_nothing(configured, cell):
    session = configured("[limits]\ncpu_seconds = 2")
    report = session.grade(write("adamw.ipynb", notebook(RIGHT, cell)))
    assert (report.passed, "cell 3" in report.notes[0]) == (True, True)


def test_an_earlier_optimizer_is_not_graded_in_place_of_one_that_was_never_reached(grade):
    adam = learners.optimizer("coupled_decay").replace("class AdamW", "class Adam")
    report = grade(notebook(adam, "1 / 0", learners.optimizer()), "adamw.ipynb")
    assert (report.form, report.problem.location.cell) == (None, 3)


def test_an_untouched_starter_gives_way_only_to_work_beside_it(session):
    write("repository/submission/adamw.py", (SOLUTIONS.parent / "starters/function.py").read_text())
    write("repository/examples/handout.py", RIGHT)
    assert session.grade(Path("repository")).verdict == "Not implemented yet"
    write("repository/submission/mine.ipynb", notebook(RIGHT))
    assert session.grade(Path("repository")).source == "submission/mine.ipynb"


def test_a_notebooks_errors_are_located_by_cell(grade):
    assert (
        str(grade(notebook("x = 1", "%time 1\n1 / 0"), "a.ipynb").problem.location)
        == "a.ipynb, cell 3, line 2"
    )
    assert grade(notebook("def f(:"), "a.ipynb").problem.location.cell == 2
    assert "cannot be read" in grade("{", "a.ipynb").problem.message


@pytest.mark.parametrize(
    "drawing",
    [
        "import matplotlib\nmatplotlib.use('Agg')\nmatplotlib.rcParams['font.size'] = 9",
        "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()\nline, = axes.plot([1])",
        "from matplotlib import pyplot\nfigure, (left, right) = pyplot.subplots(1, 2)\nleft.plot([1])",
        "import matplotlib.pyplot as plt\nfor axes in plt.subplots(2, 2)[1].flat: axes.grid()",
        "import seaborn as sns\nwith sns.axes_style('white'): sns.lineplot([1]).figure.savefig('loss.png')",
        "from IPython.display import Math, display\ndisplay(Math('x'))",
    ],
)
def test_a_solution_may_draw(grade, drawing):
    assert grade(f"{drawing}\n{learners.function()}").passed
