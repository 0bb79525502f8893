"""The child: restrict itself, then run learner code on request. It decides nothing."""

import contextlib
import gc
import inspect
import math
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Literal, NoReturn

import msgspec

from grader.isolation import wire
from grader.isolation.driver import Subject
from grader.isolation.faults import CellFailed, Rejected, describe, locate_definition
from grader.isolation.loading import import_part, run_source
from grader.isolation.messages import Isolation, Job, Limits, Loaded, Overrides, Reply, Request, Source
from grader.isolation.mutants import Composer
from grader.isolation.screens import NoScreen
from grader.isolation.warmup import prepare_torch

_MAX_OPEN_FILES = 128
_ITEMS_PER_REPLY = 25


class ChildProgram:
    def __init__(self, exercise: Path, die_with_parent: Callable[[], None]) -> None:
        prepare_torch()
        sys.meta_path.insert(0, NoScreen())
        self._die_with_parent = die_with_parent
        self._driver = import_part(exercise, "driver")
        self._composer = Composer(exercise)
        self._source: Source | None = None
        self._subject: Subject | None = None
        if sys.platform == "linux":
            from grader.isolation.confine import Confinement

            self._confinement = Confinement(exercise)

    def run(self, process: Literal["fork", "fresh"]) -> NoReturn:
        try:
            requests, replies = _claim_standard_streams()
            job = wire.receive(requests, Job)
            self._limits = job.limits
            wire.send(replies, self._restrict(job, process))
            gc.enable()
            while True:
                for reply in self._answer(wire.receive(requests, Request)):
                    wire.send(replies, reply)
        except EOFError:
            pass
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _restrict(self, job: Job, process: Literal["fork", "fresh"]) -> Isolation:
        sys.dont_write_bytecode = True
        _limit_resources(job.limits)
        if sys.platform != "linux":
            return Isolation(False, process, 0, False)
        user = _user_ids(job.run_as) if job.run_as and not job.trusted else None
        abi = self._confinement.restrict_files(Path(os.fsdecode(job.readable)), job.trusted)
        if user:
            os.setgroups([])
            os.setgid(user[1])
            os.setuid(user[0])
        self._die_with_parent()  # a change of user clears this
        filtered = self._confinement.restrict_calls()
        return Isolation(abi > 0 and filtered, process, abi, filtered, job.run_as if user else None)

    def _answer(self, request: Request) -> Iterator[Reply]:
        pending: list[object] = []
        try:
            owner = self if request.action in ("load", "overrides", "compose") else self._subject
            value = getattr(owner, request.action)(**request.arguments)
            if inspect.isgenerator(value):
                for item in value:
                    pending.append(item)
                    if len(pending) == _ITEMS_PER_REPLY:
                        yield Reply(pending, more=True)
                        pending = []
                value = None
            last = Reply(value)
        except BaseException as error:
            last = Reply(fault=describe(error, self._source, self._limits))
        with contextlib.suppress(Exception):
            sys.stdout.flush()
        yield from [Reply(pending, more=True), last] if pending else [last]

    def load(self, source: object, form: str | None, stem: str, solution: str | None) -> Loaded:
        """`stem` is what the exercise is called, and `solution` matches code that may define one."""
        self._source = msgspec.convert(source, Source)
        ignored = None
        try:
            namespace = run_source(self._source, solution, spare_seconds=self._limits.cpu_seconds / 4)
            subject = self._driver.find(namespace, form)
        except CellFailed as failed:
            subject = self._finished_before(failed, form, stem, solution)
            ignored = describe(failed, self._source, self._limits)
        self._subject = subject
        return Loaded(subject.form, subject.name, locate_definition(subject.target, self._source), ignored)

    def _finished_before(
        self, failed: CellFailed, form: str | None, stem: str, solution: str | None
    ) -> Subject:
        """A plot or a scratch cell that fails after the solution is no reason for a zero."""
        with contextlib.suppress(Rejected):
            subject = self._driver.find(failed.namespace, form)
            redefined = re.search(rf"\b(def|class)\s+{subject.name}\b", failed.not_run)
            rivalled = stem not in subject.name.lower() and solution and re.search(solution, failed.not_run)
            if not (redefined or rivalled):
                return subject
        raise failed

    def overrides(self, source: object) -> Overrides:
        self._source = msgspec.convert(source, Source)
        return self._composer.add(self._source)

    def compose(self, paths: list[bytes], form: str, convention: str) -> Loaded:
        self._subject = subject = self._driver.find(self._composer.submit(paths, form, convention), form)
        return Loaded(subject.form, subject.name)


def _claim_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Move the channel off descriptors 0 and 1, so that prints and input() cannot disturb it."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    streams: Any = {"encoding": "utf-8", "errors": "backslashreplace", "closefd": False, "buffering": 1}
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode, **streams) for n, mode in enumerate("rww"))
    return requests, replies


def _user_ids(name: str) -> tuple[int, int]:
    import pwd

    return pwd.getpwnam(name)[2:4]


def _limit_resources(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The judge times the child exactly where it can. The kernel's count is coarse, so it is the backstop.
    seconds = math.ceil(limits.cpu_seconds + sum(os.times()[:2])) + 1
    wanted = {
        resource.RLIMIT_CPU: (seconds, 2 * seconds),
        resource.RLIMIT_CORE: (0, 0),
        resource.RLIMIT_NOFILE: (_MAX_OPEN_FILES, _MAX_OPEN_FILES),
    }
    if sys.platform == "linux":
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = (allowed := in_use + limits.memory_mb * 2**20, allowed)
    for kind, soft_and_hard in wanted.items():
        with contextlib.suppress(ValueError):  # already lower
            resource.setrlimit(kind, soft_and_hard)
