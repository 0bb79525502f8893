import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from grader.grading.session import Session
from grader.options import Options

ROOT = Path(__file__).resolve().parents[1]
GRADER = Path(sys.executable).with_name("grader")
SOLUTIONS = ROOT / "grader/adamw/solutions"
# Runs a command on a kernel that seems to have neither Landlock nor seccomp.
WITHOUT_CONFINEMENT = [
    sys.executable,
    "-c",
    "import errno, os, seccompy, sys; calls = seccompy.Filter(); "
    "[calls.errno(name, errno.ENOSYS) for name in ('landlock_create_ruleset', 'seccomp')]; "
    "calls.load(); os.execv(sys.argv[1], sys.argv[1:])",
]

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("quick")


def pytest_ignore_collect(config):
    """`pytest --submission` in this checkout is about the submission, not the grader."""
    return True if config.getoption("submission") else None


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "CI",
        "GITHUB_ACTIONS",
        "GITHUB_STEP_SUMMARY",
        "GITHUB_WORKSPACE",
        "FORCE_COLOR",
        "MAKEFLAGS",
        "ARGS",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture(scope="session")
def session(tmp_path_factory):
    config = tmp_path_factory.mktemp("course") / "grader.toml"
    config.write_text("")
    with Session(Options(seed=7, config=config, mutants=ROOT / "mutants")) as warm:
        yield warm


@pytest.fixture
def grade(session):
    """Grade source text in a real child of the warm server."""
    return lambda source, name="adamw.py": session.grade(write(name, source))


@pytest.fixture
def configured(session):
    """A session with its own configuration, on the warm server."""
    opened = []

    def open_session(toml="", **options):
        options = {"seed": 7, "config": write("course.toml", toml)} | options
        opened.append(Session(Options(**options), session.launcher))
        return opened[-1]

    yield open_session
    for each in opened:
        each.workbench.close()


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run(*command, cwd=None, **environment):
    return subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=120,
        cwd=cwd,
        env=os.environ | environment,
    )


def grader(*arguments, **environment):
    return run(GRADER, *arguments, **environment)


def read_json(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(Path(path).read_text(), parse_constant=refuse)


def failed(report):
    return {check.id for check in report.failures}


def named(report):
    return {mistake.id for mistake in report.diagnosis}


def descendants(pid):
    found = []
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            children = list(map(int, file.read_text().split()))
        except OSError:
            children = []
        found += [each for child in children for each in (child, *descendants(child))]
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
