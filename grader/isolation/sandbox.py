"""The judge's handle on one child. Whatever comes back is treated as bad input."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from grader.errors import GraderFailure
from grader.isolation import wire
from grader.isolation.launch import Launcher
from grader.isolation.messages import Fault, Isolation, Job, Reply, Request
from grader.text import printable

T = TypeVar("T")
_TICK_SECONDS = 0.1
_OUTPUT_SHOWN = 2000
_SIGKILL = 9
_GARBLED = "Your code interfered with the channel to the grader, so its reply could not be read."


class Faulted(Exception):
    """Learner code gave no answer."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Sandbox:
    def __init__(self, launcher: Launcher, job: Job) -> None:
        self.ended: Fault | None = None
        self._limits = job.limits
        self._limit_hit: str | None = None
        self._output = b""
        self._waiting = False
        self._closed = threading.Event()
        self._process = launcher.spawn()
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()
        try:
            wire.send(self._process.requests, job)
            self.isolation = wire.receive(self._process.replies, Isolation)
        except (OSError, EOFError, wire.Malformed) as error:
            self.close()
            raise GraderFailure(f"a child process could not start. {self.output}".strip()) from error
        threading.Thread(target=self._watch_clock, args=[threading.get_native_id()], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output(self) -> str:
        """The start of what the child printed. Complete once the sandbox is closed."""
        return printable(self._output.decode(errors="replace"), _OUTPUT_SHOWN)

    def ask(self, action: str, returns: type[T], /, **arguments: Any) -> T:
        self._send(action, arguments)
        reply = self._receive()
        if reply.more:
            self._reject_reply()
        return self._validated(reply.value, returns)

    def stream(self, action: str, returns: type[T], count: int, /, **arguments: Any) -> Iterator[T]:
        """The `count` values that an action yields, as they come, so that a crash keeps the earlier ones."""
        self._send(action, arguments)
        while (reply := self._receive()).more:
            items = self._validated(reply.value, list[returns])  # type: ignore[valid-type]
            if not 0 < len(items) <= count:
                self._reject_reply()
            count -= len(items)
            yield from items
        if count:
            self._reject_reply()

    def _reject_reply(self) -> NoReturn:
        """The driver never sends such a reply, so nothing more from this child is believed."""
        self._end(Fault("crash", _GARBLED))

    def close(self) -> None:
        if not self._closed.is_set():
            self._process.kill()
            self._reap()

    def _send(self, action: str, arguments: dict[str, Any]) -> None:
        if self.ended:
            raise Faulted(self.ended)
        self._waiting = True
        with contextlib.suppress(OSError):  # the read that follows finds out why
            wire.send(self._process.requests, Request(action, arguments))

    def _receive(self) -> Reply:
        try:
            reply = wire.receive(self._process.replies, Reply, self._limits.reply_kb * 1024)
        except EOFError:
            self._end(self._cause_of_death())
        except wire.TooLarge:
            self._end(Fault("limit", self._limits.exceeded("reply_kb")))
        except wire.Malformed:
            self._reject_reply()
        self._waiting = reply.more and not reply.fault
        if reply.fault:
            raise Faulted(reply.fault)
        return reply

    def _validated(self, value: object, kind: type[T]) -> T:
        try:
            return wire.validated(value, kind)
        except wire.Malformed:
            self._reject_reply()

    def _end(self, fault: Fault) -> NoReturn:
        self.ended = fault
        self.close()
        raise Faulted(fault)

    def _cause_of_death(self) -> Fault:
        code, cpu_seconds = self._reap()
        if cpu_seconds >= self._limits.cpu_seconds or -code == getattr(signal, "SIGXCPU", None):
            self._limit_hit = self._limit_hit or "cpu_seconds"
        if self._limit_hit:
            return Fault("limit", self._limits.exceeded(self._limit_hit))
        if code == -_SIGKILL and self.isolation.seccomp:  # the child cannot send signals
            raise GraderFailure("a child process was killed from outside. Is the machine short of memory?")
        if code < 0:
            return Fault("crash", f"Your code crashed Python ({signal.strsignal(-code)}).")
        return Fault("crash", f"Your code ended the process (exit status {code}) before it had answered.")

    def _reap(self) -> tuple[int, float]:
        try:
            return self._process.wait()
        except KeyboardInterrupt:
            self._process.kill()
            raise
        finally:
            self._closed.set()
            self._reader.join(timeout=1)
            for stream in (self._process.requests, self._process.replies):
                with contextlib.suppress(OSError):
                    stream.close()

    def _stop(self, limit: str) -> None:
        self._limit_hit = self._limit_hit or limit
        if not self._closed.is_set():
            self._process.kill()

    def _read_output(self) -> None:
        with self._process.output as stream:
            self._output = stream.read(4 * _OUTPUT_SHOWN)
            total = len(self._output)
            while total <= self._limits.output_kb * 1024:
                if not (chunk := stream.read(4096)):
                    return
                total += len(chunk)
            self._stop("output_kb")

    def _watch_clock(self, judge: int) -> None:
        """Ticks are counted, not timed, so a suspended or starved judge errs toward patience."""

        def seconds_run_and_queued() -> tuple[float, float]:
            ran, queued = _schedule_of(self._process.pid)
            return ran, queued + _schedule_of(judge)[1]  # a reply lies unread while the judge is queued

        waited, (ran_before, queued_before) = 0.0, seconds_run_and_queued()
        while not self._closed.wait(_TICK_SECONDS):
            waited += _TICK_SECONDS * self._waiting
            ran, queued = seconds_run_and_queued()
            if ran - ran_before > self._limits.cpu_seconds:
                self._stop("cpu_seconds")
            elif waited - max(queued - queued_before, 0) > self._limits.wall_seconds:
                self._stop("wall_seconds")


def _schedule_of(thread: int) -> tuple[float, float]:
    """Seconds on a processor, and seconds spent ready to run while the processors had other work."""
    try:
        ran, queued, _ = Path(f"/proc/{thread}/schedstat").read_text().split()
    except (OSError, ValueError):
        return 0, 0
    return int(ran) / 1e9, int(queued) / 1e9
