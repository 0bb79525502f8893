"""Start children: forked from a warm server on Linux, as fresh processes elsewhere.

Only the standard library is imported here, so the server can load torch while the judge loads the rest.
"""

import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from grader.errors import GraderFailure
from grader.options import PACKAGE

_ENVIRONMENT = {
    # One threaded operation before a fork makes the children hang.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
}
_NEEDED_TO_START_PYTHON = ("LD_LIBRARY_PATH", "SYSTEMROOT")
_SERVER_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    output: IO[bytes]
    wait: Callable[[], tuple[int, float]]  # exit code and processor seconds

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                os.kill(self.pid, signal.SIGTERM)
            else:
                os.kill(self.pid, signal.SIGKILL)
                os.killpg(self.pid, signal.SIGKILL)  # whatever it started, if it was unconfined


class Launcher(Protocol):
    def spawn(self) -> Process: ...

    def branch(self) -> "Launcher":
        """A launcher of its own for another judge, as warm as this one."""

    def close(self) -> None: ...


def start_launcher(exercise: Path) -> Launcher:
    return ForkServer(exercise) if sys.platform == "linux" else FreshProcesses(exercise)


def _python(entry: str, exercise: Path, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
    """A new interpreter that knows nothing of this one but where its packages are."""
    # The first entry is the script's folder or the working directory, where a learner's files may lie.
    packages = [entry for entry in sys.path[1:] if Path(entry).is_absolute() and Path(entry) != Path.cwd()]
    program = (
        "import gc, sys; gc.disable(); sys.path.insert(0, sys.argv[2]); import grader; "
        "sys.path[:] = sys.path[1:] + sys.argv[3:]; "
        f"from grader.isolation.server import {entry}; {entry}(sys.argv[1])"
    )
    kept = {name: os.environ[name] for name in _NEEDED_TO_START_PYTHON if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-I", "-Xutf8", "-c", program, exercise.resolve(), PACKAGE.parent, *packages],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env=_ENVIRONMENT | kept,
        cwd=PACKAGE.anchor,
        start_new_session=True,
    )


class FreshProcesses:
    """For systems where fork is missing or unsafe. Each child imports torch for itself."""

    def __init__(self, exercise: Path) -> None:
        self._exercise = exercise

    def spawn(self) -> Process:
        child = _python("serve_once", self._exercise, subprocess.PIPE, subprocess.PIPE, subprocess.PIPE)
        assert child.stdin and child.stdout and child.stderr
        return Process(child.pid, child.stdin, child.stdout, child.stderr, lambda: (child.wait(), 0.0))

    def branch(self) -> Launcher:
        return self

    def close(self) -> None:
        """Nothing outlives a child."""


class ForkServer:
    """The judge's end of the fork server. A server that has died is replaced at the next spawn."""

    def __init__(self, exercise: Path, trunk: socket.socket | None = None) -> None:
        self._exercise = exercise
        self._start(trunk)

    def _start(self, trunk: socket.socket | None = None) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_SERVER_PATIENCE_SECONDS)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            streams = theirs.fileno(), self._log.fileno(), self._log.fileno()
            self._server = None if trunk else _python("serve_forks", self._exercise, *streams)
            if trunk:
                with contextlib.suppress(OSError):  # a dead trunk gives a dead branch, which is replaced
                    socket.send_fds(trunk, [b"branch"], streams)

    def branch(self) -> Launcher:
        return ForkServer(self._exercise, self._control)

    def spawn(self) -> Process:
        silence = select.poll()
        silence.register(self._control, select.POLLIN)
        if silence.poll(0):  # a server that is not asked anything stirs only by hanging up
            self.close()
            self._start()
        (their_requests, requests), (replies, their_replies), (output, their_output) = (
            os.pipe() for _ in range(3)
        )
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), os.fdopen(output, "rb")
        theirs = [their_requests, their_replies, their_output]
        try:
            pid = int(self._ask(b"fork", theirs))
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        return Process(pid, *streams, wait=lambda: self._wait(pid))

    def _wait(self, pid: int) -> tuple[int, float]:
        code, seconds = self._ask(b"%d" % pid, []).split()
        return int(code), float(seconds)

    def _ask(self, message: bytes, descriptors: list[int]) -> bytes:
        with contextlib.suppress(OSError):
            socket.send_fds(self._control, [message], descriptors)
            if answer := self._control.recv(64):
                return answer
        self._stop()
        self._log.seek(0)
        last_words = self._log.read()[-2000:].decode(errors="replace")
        raise GraderFailure(f"the fork server stopped. {last_words}".strip())

    def _stop(self) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)  # which ends a branch
        if self._server:
            self._server.kill()
            self._server.wait()

    def close(self) -> None:
        self._stop()
        self._control.close()
        self._log.close()
