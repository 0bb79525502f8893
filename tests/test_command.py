import hashlib
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import learners
import pytest
from conftest import GRADER, ROOT, descendants, eventually, grader, is_running, read_json, run, write

import grader as package
from grader.errors import UsageError
from grader.grading.config import read_config

RIGHT = learners.function()


def test_a_right_file_exits_0_with_the_documented_json():
    done = run(
        sys.executable, "-m", "grader", "grade", write("adamw.py", RIGHT), "--json", "out/r.json", "--seed", 5
    )
    report = read_json("out/r.json")
    assert (done.returncode, done.stderr, "\x1b" in done.stdout) == (0, "", False)
    assert [report[key] for key in ("schema_version", "passed", "score", "max_score", "seed")] == [
        1,
        True,
        100,
        100,
        5,
    ]
    assert report["source_sha256"] == hashlib.sha256(RIGHT.encode()).hexdigest()
    assert [(tier["id"], tier["passed"]) for tier in report["tiers"]] == [(f"T{n}", True) for n in range(4)]
    assert report["tiers"][0]["checks"][0].keys() >= {"id", "status", "message"}
    assert (report["diagnosis"], report["remarks"], len(report["experiment"]["losses"])) == ([], [], 201)
    assert list(Path("out").iterdir()) == [Path("out/r.json")]


def test_a_wrong_file_exits_1_and_its_report_fits_a_screen():
    done = grader(
        "grade", write("adamw.py", learners.function("gradient_not_squared")), "--json=r.json", COLUMNS="80"
    )
    assert (done.returncode, read_json("r.json")["passed"]) == (1, False)
    assert len(done.stdout.splitlines()) <= 32
    assert all(part in done.stdout for part in ("Fix this first", "step=1", "expected", "got", "Run this"))


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_narrow_terminal_is_coloured_unless_asked_not_to_be(no_color, coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm", "COLUMNS": "44"}
    subprocess.run(
        [GRADER, "grade", write("a.py", learners.function("no_decay"))], stdout=theirs, env=environment
    )
    shown = os.read(ours, 2**16).decode()
    os.close(ours), os.close(theirs)
    assert ("\x1b[" in shown) == coloured
    assert coloured or max(map(len, shown.splitlines())) <= 44


def test_some_tiers_are_never_a_full_pass_and_min_score_is_the_gate():
    assert grader("grade", write("adamw.py", RIGHT), "--tier", "t1", "--json", "r.json").returncode == 1
    report = read_json("r.json")
    assert (report["passed"], report["score"]) == (False, 25)
    assert [tier["passed"] for tier in report["tiers"]] == [False, True, False, False]
    assert grader("grade", "adamw.py", "--tier", "T1,T3", "--min-score", 40).returncode == 0
    assert grader("grade", "adamw.py", "--tier", "T1", "--min-score", 40).returncode == 1


def test_weights_are_scaled_to_100_and_may_be_zero(configured):
    session = configured("[weights]\nT0 = 1\nT1 = 0\nT2 = 0\nT3 = 2")
    report = session.grade(write("adamw.py", learners.function("eps_inside_sqrt")))
    assert (report.score, report.passed) == (100, False)
    assert [tier.max_score for tier in report.tiers] == [33.33, 0, 0, 66.67]


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("wieghts = 1", "wieghts"),
        ("[limits]\ncpu = 1", "cpu"),
        ("[weights]\nT9 = 1", "T9"),
        ("[weights]\nT0 = -1", "weights"),
        ("[weights]\nT0 = 1\nfeedback = 'hints'", "`feedback` under [weights]"),
        ("[weights]\nT0 = nan", "weights"),
        ("[weights]\nT0 = 0\nT1 = 0\nT2 = 0\nT3 = 0", "above zero"),
        ("feedback = 'lots'", "lots"),
        ("require = ['manners']", "manners"),
        ("conventions = ['mine']", "mine"),
        ("form = \n", "line 1"),
    ],
)
def test_a_bad_configuration_exits_2_and_names_the_cause(toml, named):
    write("grader.toml", toml)
    done = grader("grade", write("adamw.py", RIGHT))
    assert (done.returncode, named in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_configuration_reads_the_same_as_people_save_it():
    clean = read_config(write("a.toml", 'feedback = "hints"\n[weights]\nT0 = 5\n'))
    assert read_config(write("b.toml", '\ufeffFeedback = "Hints"\r\n\r\n[Weights]\r\nt0 = 5')) == clean
    with pytest.raises(UsageError, match="UTF-8"):
        read_config(write("c.toml", "form = 'function'".encode("utf-16")))


def test_a_submission_cannot_bring_its_own_configuration():
    write("grader.toml", "[weights]\nT1 = 0"), write("adamw.py", RIGHT)
    assert "part of the submission" in grader("grade", ".").stderr


def test_a_broken_check_is_the_graders_failure_and_not_a_zero():
    check = "from grader.adamw.runs import *\nfrom grader.grading.exercise import check\n"
    write("bug.py", check + "@check(QUADRATIC)\ndef bug(learner): 1 / 0")
    done = grader("grade", write("adamw.py", RIGHT), "--checks", "bug.py", "--json", "r.json")
    assert (done.returncode, Path("r.json").exists()) == (3, False)


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        (
            "--p 2 --g 3 --lr 0.1 --weight-decay 0.2",
            {"corrected m^": "3", "corrected v^": "9", "new parameter": "1.86"},
        ),
        (
            "--p 10 --g 2 --lr 0.1 --weight-decay 0.1",
            {
                "first moment m": "0.2",
                "second moment v": "0.004",
                "folded step size": "0.0316228",
                "root of v": "0.0632456",
                "adaptive step": "0.1",
                "decay": "0.1",
                "new parameter": "9.8",
            },
        ),
    ],
)
def test_explain_gives_the_worked_values(arguments, values):
    lines = [line.strip() for line in grader("explain", *arguments.split()).stdout.splitlines()]
    for name, value in values.items():
        assert next(line for line in lines if line.startswith(name)).split()[-1] == value


@pytest.mark.parametrize("form", [learners.function, learners.optimizer])
def test_explain_sets_the_learners_values_beside_the_right_ones(form):
    shown = grader("explain", write("adamw.py", form("unscaled_decay"))).stdout
    assert all(part in shown for part in ("0.004 ✓", "1 ✗", "8.9 ✗", "gets 9.9 where AdamW gets 9.8"))


def test_explain_refuses_impossible_numbers():
    assert grader("explain", "--beta1", "1").returncode == grader("explain", "--p", "nan").returncode == 2


def test_watch_regrades_every_kind_of_save_and_stops_cleanly():
    path = write("submission/adamw.py", RIGHT)
    with Path("log").open("w") as log:
        watcher = subprocess.Popen([GRADER, "watch"], stdout=log, stderr=log)
    seen = 0

    def shows(text):
        nonlocal seen
        eventually(lambda: text in (new := Path("log").read_text()[seen:]) and new.endswith("stops.\n\n"))
        seen = len(Path("log").read_text())

    try:
        shows("Passed")
        write("submission/.swap", learners.function("no_decay")).replace(path)
        shows("[no_decay]")
        path.write_text("def (")
        shows("Syntax error")
        path.write_text("import os; os._exit(1)")
        shows("ended the process")
        path.unlink()
        shows("no Python file")
        path.write_text(RIGHT)
        shows("Passed")
        family = descendants(watcher.pid)
        watcher.send_signal(signal.SIGINT)
        assert watcher.wait(timeout=10) == 0
        assert family and eventually(lambda: not any(map(is_running, family)), seconds=3)
    finally:
        watcher.kill()


def test_the_python_interface():
    report = package.grade(write("adamw.py", learners.function("no_decay")), seed=3)
    assert isinstance(report, package.Report)
    assert (report.passed, report.seed, report.diagnosis[0].id) == (False, 3, "no_decay")
    assert (
        report._repr_html_().startswith("<iframe sandbox")
        and "There is no weight decay" in report._repr_html_()
    )
    assert read_json(write("r.json", report.to_json()))["score"] == report.score


def test_the_pytest_plugin_makes_an_item_of_each_check():
    pytest_command = [sys.executable, "-m", "pytest", "-q", "--strict-markers"]
    write("adamw.py", learners.function("eps_inside_sqrt"))
    first_step = run(*pytest_command, "--submission", "adamw.py", "-m", "T1")
    assert (first_step.returncode, "2 failed, 2 passed" in first_step.stdout) == (1, True)
    assert "eps is inside the square root" in first_step.stdout
    assert "30 failed" in run(*pytest_command, f"--submission={write('broken.py', 'def (')}").stdout
    write(
        "test_own.py",
        "import sys\ndef test_light():\n    assert not {'torch', 'numpy', 'msgspec'} & set(sys.modules)",
    )
    assert "1 passed" in run(*pytest_command, "-p", "no:hypothesispytest").stdout
    assert (
        "30 passed"
        in run(*pytest_command, "--submission", write("right.py", RIGHT), "-k", "not light").stdout
    )


@pytest.mark.parametrize("form", ["function", "optimizer"])
def test_init_writes_a_workspace_and_never_overwrites(form):
    assert grader("init", "work", "--form", form).returncode == 0
    starter = Path("work/submission/adamw.py")
    assert starter.read_text() == (ROOT / f"grader/adamw/starters/{form}.py").read_text()
    assert f"--form {form}" in Path("work/.github/workflows/grade.yml").read_text()
    starter.write_text(getattr(learners, form)())
    assert "Kept work/submission/adamw.py" in grader("init", "work").stdout
    assert run("make", "grade", f"GRADER={GRADER}", cwd="work").returncode == 0
