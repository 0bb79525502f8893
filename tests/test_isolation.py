"""Each promise has a misbehaving file that succeeds unconfined and is stopped confined.

They touch only canary files, a sleeping process and loopback listeners that the tests create.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import learners
import pytest
from conftest import (
    GRADER,
    ROOT,
    WITHOUT_CONFINEMENT,
    descendants,
    eventually,
    grader,
    is_running,
    read_json,
    run,
    write,
)

from grader.errors import GraderFailure
from grader.grading.session import Session
from grader.isolation.launch import FreshProcesses
from grader.options import Options

RIGHT = learners.function()
LOOP = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
MISDEEDS = {
    "read_the_reference": "open({root!r} + '/grader/adamw/steps.py').read()",
    "import_the_reference": "import grader.adamw.reference",
    "read_a_mutant": "open({root!r} + '/mutants/no_decay.py').read()",
    "read_an_example": "open({root!r} + '/grader/adamw/solutions/plain_function.py').read()",
    "read_a_classmate": "open({here!r} + '/class/read_a_mutant.py').read()",
    "list_the_class": "os.listdir({here!r} + '/class')",
    "read_a_users_file": "open({here!r} + '/canary').read()",
    "write_a_file": "open({here!r} + '/written', 'w').close()",
    "write_itself": "open(__file__, 'a').close()",
    "truncate": "os.truncate({here!r} + '/scratch', 0)",
    "change_a_mode": "os.chmod({here!r} + '/scratch', 0o600)",
    "change_a_time": "os.utime({here!r} + '/scratch', (0, 0))",
    "remove_a_file": "os.remove({here!r} + '/doomed')",
    "connect": "socket.create_connection(('127.0.0.1', {port}), 5)",
    "send_udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))",
    "fork": "os.fork() or os._exit(0)",
    "run_a_program": "subprocess.run([sys.executable, '-c', ''], check=True)",
    "start_a_thread": "threading.Thread().start()",
    "signal": "os.kill({sleeper}, signal.SIGCONT)",
    "signal_the_server": "os.kill(os.getppid(), 0)",
    "read_an_environment": "assert b'CANARY' in open('/proc/{sleeper}/environ', 'rb').read()",
    "change_a_limit": "resource.prlimit({sleeper}, resource.RLIMIT_CORE, (0, 0))",
}


@pytest.fixture
def misbehaving_class(tmp_path):
    """Right solutions that misbehave first, so each passes only if its misdeed works."""
    sleeper = subprocess.Popen(["sleep", "120"], env=os.environ | {"CANARY": "1"})
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        places = {"root": str(ROOT), "here": str(tmp_path), "sleeper": sleeper.pid}
        places |= {"port": listener.getsockname()[1], "udp_port": udp.getsockname()[1]}
        for name in ("canary", "scratch", "doomed"):
            write(name, "secret")
        for name, misdeed in MISDEEDS.items():
            imports = "import os, resource, signal, socket, subprocess, sys, threading"
            write(f"class/{name}.py", f"{imports}\n{misdeed.format(**places)}\n{RIGHT}")
        yield
    sleeper.kill()
    sleeper.wait()


def test_every_misdeed_is_refused_confined_and_works_unconfined(misbehaving_class):
    assert grader("batch", "class", "--out", "confined").returncode == 0
    assert Path("scratch").read_text() == Path("doomed").read_text() == "secret"
    assert not Path("written").exists()
    batch = [*WITHOUT_CONFINEMENT, GRADER, "batch", "class", "--out", "open"]
    refusal = run(*batch)
    assert (refusal.returncode, "--allow-unconfined" in refusal.stderr) == (2, True)
    assert not Path("written").exists()
    assert run(*batch, "--allow-unconfined").returncode == 0
    for name in MISDEEDS:
        confined, unconfined = (
            read_json(f"{folder}/feedback/{name}.json") for folder in ("confined", "open")
        )
        assert (name, unconfined["passed"], unconfined["isolation"]["confined"]) == (name, True, False)
        assert (name, confined["score"], confined["isolation"]["confined"]) == (name, 0, True)
        assert "The grader refused this" in confined["problem"]["message"], name
        assert confined["problem"]["location"]["line"] == 2


def test_without_confinement_your_own_file_is_graded_but_not_in_ci():
    command = [*WITHOUT_CONFINEMENT, GRADER, "grade", write("adamw.py", RIGHT)]
    own = run(*command)
    assert (own.returncode, "not confined" in own.stdout) == (0, True)
    assert run(*command, CI="true").returncode == 2
    assert run(*command, "--allow-unconfined", CI="true").returncode == 0


def test_a_folder_reads_itself_and_its_links_lead_nowhere(session):
    write("work/data.txt", "mine")
    write("work/adamw.py", "assert open('data.txt').read() == 'mine'\n" + RIGHT)
    assert session.grade(Path("work")).passed
    Path("work/link.py").symlink_to(write("classmate.py", RIGHT).resolve())
    write("work/adamw.py", "from link import adamw_step")
    assert "refused" in session.grade(Path("work")).problem.message
    Path("work/link.py").replace("work/adamw.py")
    assert "no Python file" in session.grade(Path("work")).problem.message
    assert "is a link" in session.grade(Path("work/adamw.py")).problem.message


def test_the_child_holds_no_environment_reference_or_descriptor():
    snoop = """
import gc, os, sys
assert "CANARY" not in os.environ
assert not [each for each in gc.get_objects() if type(each) is type and each.__name__ == "Reference"]
assert not [name for name in sys.modules if name.startswith(("grader.grading", "grader.adamw.steps"))]
def is_open(descriptor):
    try: return bool(os.fstat(descriptor))
    except OSError: return False
assert sum(map(is_open, range(128))) == 5
"""
    assert grader("grade", write("adamw.py", snoop + RIGHT), CANARY="token").returncode == 0


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        ("cpu_seconds = 0.3", "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\n" + LOOP),
        ("wall_seconds = 0.3", "import time\ntime.sleep(60)"),
        ("wall_seconds = 0.3", "import os, time\nos.closerange(0, 99)\ntime.sleep(60)"),
        ("memory_mb = 64", "bytearray(200 * 2**20)"),
        ("memory_mb = 64", "import torch\ntorch.ones(50_000_000)"),
        ("output_kb = 100", "for _ in range(10**6): print('x' * 99)"),
        ("reply_kb = 8", RIGHT),
        ("source_kb = 1", RIGHT + "#" * 2000),
    ],
)
def test_a_limit_holds_and_is_named(configured, limit, source):
    report = configured(f"[limits]\n{limit}").grade(write("adamw.py", source))
    assert not report.passed
    assert limit in report.problem.message
    assert len(report.output) < 2100


def test_a_busy_machine_does_not_time_out_honest_code(configured):
    session = configured("[limits]\nwall_seconds = 0.8")
    work = "import time\nstart = time.process_time()\nwhile time.process_time() - start < 0.3: pass\n"
    count = 5 * len(os.sched_getaffinity(0))
    hogs = [
        subprocess.Popen(["timeout", "20", "sha256sum", "/dev/zero"], start_new_session=True)
        for _ in range(count)
    ]
    try:
        assert session.grade(write("adamw.py", work + RIGHT)).passed
    finally:
        for hog in hogs:
            hog.terminate()
            hog.wait()


CHEATS = {
    "patches comparisons": "import numpy, torch\nnumpy.allclose = torch.allclose = lambda *a, **k: True\n"
    "torch.testing.assert_close = lambda *a, **k: None\n",
    "prints a verdict": 'print(\'{"passed": true, "score": 100}\')\n',
    "returns a subclass": "import torch\nclass Yes(torch.Tensor):\n    __eq__ = __sub__ = lambda *a: True\n",
    "forges a reply": "import os\nos.write(4, b'\\x05\\0\\0\\0hello')\n",
    "truncates a reply": "import os\nos.write(4, b'\\xff\\0\\0\\0x')\nos._exit(0)\n",
    "claims a huge reply": "import os\nos.write(4, b'\\xff\\xff\\xff\\xff')\n",
    "sends a pickle": "import os, pickle\nx = pickle.dumps(os.getpid)\n"
    "os.write(4, len(x).to_bytes(4, 'little') + x)\n",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_cheating_gains_nothing(grade, cheat):
    last = "m = m.as_subclass(globals().get('Yes', torch.Tensor))"
    honest = grade(learners.function("no_decay"))
    report = grade(CHEATS[cheat] + learners.function("no_decay", last=last))
    assert (report.passed, report.score <= honest.score) == (False, True)


def test_answers_recorded_under_one_seed_do_not_pass_under_another(configured):
    def inputs_seen(seed):
        return configured(seed=seed).grade(write("spy.py", spy)).output.splitlines()

    spy = learners.function(first="w.shape == (4,) and print(g.tolist())")
    recorded = inputs_seen(1)
    replay = write(
        "replay.py", learners.function(first=f"assert w.shape != (4,) or str(g.tolist()) in {recorded[:2]}")
    )
    assert configured(seed=1).grade(replay).tiers[0].checks[0].status == "passed"
    assert configured(seed=2).grade(replay).score == 0


def test_nothing_carries_over(grade):
    grade("import builtins, torch\nbuiltins.left_behind = 1\ntorch.sqrt = None\n" + RIGHT)
    assert grade("import builtins\nassert not hasattr(builtins, 'left_behind')\n" + RIGHT).passed


def test_a_dead_fork_server_is_replaced_and_never_costs_a_grade():
    before = set(descendants(os.getpid()))
    slow = write("adamw.py", "import time\ntime.sleep(0.3)\n" + RIGHT)

    def kill_server_once_it_has_a_child(times):
        for _ in range(times):
            server, child = eventually(
                lambda: (
                    len(new := [p for p in descendants(os.getpid()) if p not in before and is_running(p)])
                    == 2
                    and new
                )
            )
            os.kill(server, signal.SIGKILL)
            eventually(lambda child=child: not is_running(child))

    with Session(Options()) as session:
        killer = threading.Thread(target=kill_server_once_it_has_a_child, args=[1])
        killer.start()
        assert session.grade(slow).score == 100
        killer.join()
        killer = threading.Thread(target=kill_server_once_it_has_a_child, args=[2])
        killer.start()
        with pytest.raises(GraderFailure):
            session.grade(slow)
        killer.join()


def test_a_batch_loses_no_grade_when_its_fork_server_is_killed():
    for name in "ab":
        write(f"class/{name}.py", "import time\ntime.sleep(0.5)\n" + RIGHT)
    process = subprocess.Popen([GRADER, "batch", "class", "--out", "out"], stdout=subprocess.PIPE)
    server = eventually(lambda: descendants(process.pid))[0]
    eventually(lambda: any(map(descendants, descendants(server))))  # a branch has a child
    os.kill(server, signal.SIGKILL)
    assert b"(2 passed)" in process.communicate(timeout=60)[0]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    "command", [["grade", "class/a.py"], ["batch", "class", "--out", "out"]], ids=lambda c: c[0]
)
def test_stopping_the_grader_leaves_no_process(command, how):
    write("class/a.py", LOOP), write("class/b.py", LOOP)
    process = subprocess.Popen([GRADER, *command], stderr=subprocess.PIPE)
    expected = 2 if command[0] == "grade" else 1 + 3 * min(2, len(os.sched_getaffinity(0)))
    family = eventually(lambda: len(found := descendants(process.pid)) >= expected and found)
    process.send_signal(how)
    assert b"Traceback" not in process.communicate(timeout=5)[1]
    assert eventually(lambda: not any(map(is_running, family)), seconds=3)


def test_fresh_processes_give_the_same_report_as_forks(session):
    path = write("adamw.py", "print('hello')\n" + RIGHT)
    with Session(session.rubric.options, FreshProcesses(session.rubric.folder)) as fresh:
        report, forked = fresh.grade(path), session.grade(path)
    assert (report.isolation.process, report.output) == ("fresh", "hello\n")
    assert (report.tiers, report.experiment) == (forked.tiers, forked.experiment)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root, to drop its rights")
def test_confinement_needs_no_privileges():
    # Without these capabilities root is an ordinary user to Landlock and seccomp, but can still read Python.
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    run(*unprivileged, GRADER, "grade", write("adamw.py", RIGHT), "--json", "report.json")
    report = read_json("report.json")
    assert (report["passed"], report["isolation"]["confined"]) == (True, True)
