"""Time every interface as whole processes, as ratios to a bare `import torch` in the same run.

Usage: python benchmarks/speed.py [SECTION ...], where a section is one of the names in SECTIONS. Linux only.
"""

import itertools
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(1, str(ROOT / "tests"))
import learners  # noqa: E402

PYTHON, GRADER = sys.executable, Path(sys.executable).with_name("grader")
PLAIN_PYTEST = [PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "benchmarks/in_process"]
IMPORT_TORCH = [PYTHON, "-c", "import torch"]
REPEATS = 7


def run(command, expect=(0,), **environment):
    """Seconds, the peak megabytes of the largest process, and the output."""
    started = time.perf_counter()
    child = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=os.environ | environment
    )
    with child.stdout:
        output = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in expect, output
    return time.perf_counter() - started, usage.ru_maxrss / 1024, output


def baseline():
    return statistics.median(run(IMPORT_TORCH)[0] for _ in range(3))


def show(name, seconds, ratio, megabytes=None, note=""):
    memory = f"{megabytes:.0f}" if megabytes else ""
    print(f"| {name} | {seconds:.3f} | {ratio:.2f} | {memory} | {note} |", flush=True)


def measure(name, command, repeats=REPEATS, **options):
    """Each run is paired with an import just before it, so that a drifting machine cancels out."""
    pairs = [(run(IMPORT_TORCH)[0], run(command, **options)) for _ in range(repeats)]
    seconds = statistics.median(result[0] for _, result in pairs)
    ratio = statistics.median(result[0] / bare for bare, result in pairs)
    show(name, seconds, ratio, max(result[1] for _, result in pairs))


def saved(name, source):
    Path(name).write_text(source)
    return name


def cold():
    for form in (learners.function, learners.optimizer):
        kind = form.__name__
        right = saved("right.py", form(style=1))
        measure(f"grade, right {kind}", [GRADER, "grade", right])
        measure(f"plain pytest, same checks, right {kind}", PLAIN_PYTEST, SOLUTION=right)
        for name, source in {
            "one mistake": form("coupled_decay"),
            "two mistakes": form("eps_inside_sqrt", "step_off_by_one"),
            "an unknown mistake": form(denominator="u**0.4 + eps"),
        }.items():
            measure(f"grade, {kind} with {name}", [GRADER, "grade", saved("wrong.py", source)], expect=(1,))


def interfaces():
    right = saved("right.py", learners.function())
    measure(
        "grade with JSON, HTML and JUnit",
        [GRADER, "grade", right, "--json=r.json", "--html=r.html", "--junit=r.xml"],
    )
    measure("Python API", [PYTHON, "-c", f"import grader; assert grader.grade({right!r}).passed"])
    measure("pytest plugin", [PYTHON, "-m", "pytest", "-q", f"--submission={right}"])
    measure("explain", [GRADER, "explain"])
    measure("--help", [GRADER, "--help"])


def watch():
    bare = baseline()
    watcher = subprocess.Popen(
        [GRADER, "watch", saved("watched.py", learners.function())], stdout=subprocess.PIPE
    )

    def verdict_after(source):
        time.sleep(0.2)
        started = time.perf_counter()
        Path(saved("watched.tmp", source)).replace("watched.py")
        next(line for line in watcher.stdout if line.startswith(b"Watching"))
        return time.perf_counter() - started

    next(line for line in watcher.stdout if line.startswith(b"Watching"))
    mistakes = ["eps_inside_sqrt", "coupled_decay", "no_bias_correction", "unscaled_decay", "no_square_root"]
    for name, sources in {
        "right function": [learners.function(style=style % 3) for style in range(REPEATS)],
        "function with a mistake not seen before": [learners.function(mistake) for mistake in mistakes],
        "right optimizer": [learners.optimizer(style=style % 3) for style in range(REPEATS)],
    }.items():
        times = [verdict_after(source) for source in sources]
        seconds = statistics.median(times)
        show(f"watch, {name}", seconds, seconds / bare, note=f"slowest {max(times):.3f} s")
    watcher.send_signal(signal.SIGINT)
    watcher.communicate()


def audit():
    measure("audit", [GRADER, "mutants"], repeats=3)


def generated():
    bare = baseline()
    seconds, megabytes, output = run([GRADER, "mutants", "generate"])
    count = sum(map(int, re.findall(r"(\d+) mutants:", output)))
    show(
        f"{count} generated mutants",
        seconds,
        seconds / bare,
        megabytes,
        f"{1000 * seconds / count:.0f} ms each",
    )
    copy = Path("checkout")
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*"))
    seconds, megabytes, output = run(["env", "-C", copy, GRADER.with_name("mutmut"), "run"])
    count = int(re.findall(r"\d+/(\d+)", output)[-1])
    note = f"{1000 * seconds / count:.0f} ms each"
    show(f"`mutmut run`, same checks, {count} mutants", seconds, seconds / bare, megabytes, note)


def write_class(form, size):
    """Distinct files. A third are wrong; of those, 20% have two mistakes and 10% an unknown one."""
    folder, rng = Path(f"{form.__name__}-{size}"), random.Random(size)
    folder.mkdir()
    names = [*learners.MATHS, *(learners.CONTRACT if form is learners.function else learners.PROTOCOL)]
    pairs = [pair for pair in itertools.combinations(names, 2) if learners.can_combine(*pair)]
    for number in range(size):
        changes = dict(rng.choice(list(learners.CONVENTIONS.values()))) if form is learners.optimizer else {}
        mistakes, kind = (), rng.random()
        if number % 3 == 0 and kind < 0.1:
            changes["denominator"] = f"u**{rng.uniform(0.3, 0.45):.3f} + eps"
        elif number % 3 == 0:
            mistakes = rng.choice(pairs) if kind < 0.3 else [rng.choice(names)]
        source = form(*mistakes, style=rng.randrange(3), **changes)
        (folder / f"learner{number}.py").write_text(f"# Learner {number}\n{source}")
    return folder


def time_batch(form, size):
    folder, bare = write_class(form, size), baseline()
    seconds, megabytes, _ = run(command := [GRADER, "batch", folder, "--out", f"{folder}-grades"])
    show(
        f"batch, {size} {form.__name__}s",
        seconds,
        seconds / bare,
        megabytes,
        f"{1000 * seconds / size:.0f} ms each",
    )
    return folder, bare, command


def batch():
    folder, bare, _ = time_batch(learners.function, 30)
    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda file: run(PLAIN_PYTEST, (0, 1), SOLUTION=str(file)), folder.iterdir()))
    seconds = time.perf_counter() - started
    show(
        "plain pytest on every core, 30 functions",
        seconds,
        seconds / bare,
        note=f"{1000 * seconds / 30:.0f} ms each",
    )
    _, bare, command = time_batch(learners.function, 300)
    seconds, megabytes, _ = run(command)
    show("the same batch again, unchanged", seconds, seconds / bare, megabytes)
    time_batch(learners.optimizer, 300)


def large():
    time_batch(learners.function, 3000)


SECTIONS = {
    section.__name__: section for section in (cold, interfaces, watch, audit, generated, batch, large)
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print("| Interface | Seconds | x `import torch` | Peak MB | |\n|---|--:|--:|--:|---|")
        measure("`import torch`", IMPORT_TORCH, repeats=3)
        for name in sys.argv[1:] or SECTIONS:
            SECTIONS[name]()
        os.chdir(ROOT)
