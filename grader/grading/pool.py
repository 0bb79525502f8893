"""Spread work over every core, with one warm session in each worker."""

import gc
import multiprocessing
import multiprocessing.connection
import multiprocessing.util
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from grader.errors import GraderFailure
from grader.grading.session import Session
from grader.isolation.launch import Launcher
from grader.options import Options

Item = TypeVar("Item")
Result = TypeVar("Result")
_QUEUED_PER_WORKER = 3
_session: Session


def map_on_all_cores(
    session: Session, work: Callable[[Session, Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Result]]:
    """Results in the order that they finish."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = max(1, min(cores, len(items)))
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    others = set(multiprocessing.active_children())
    # Workers are judges, so they may share this process's memory. The fork server is a clean process.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    options = session.rubric.options
    with ProcessPoolExecutor(workers, context, _start_worker, (options, session.launcher)) as pool:
        try:
            while True:
                for item in islice(waiting, workers * _QUEUED_PER_WORKER - len(running)):
                    running[pool.submit(_call, work, item)] = item
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BrokenProcessPool as error:
            raise GraderFailure("a worker process was killed. Is the machine short of memory?") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _start_worker(options: Options, launcher: Launcher) -> None:
    global _session
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _session = Session(options, launcher.branch())
    gc.freeze()  # so that collections do not walk, and copy, what the parent had loaded
    multiprocessing.util.Finalize(None, _session.close, exitpriority=0)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        multiprocessing.connection.wait([parent.sentinel])
        os._exit(1)


def _call(work: Callable[[Session, Item], Result], item: Item) -> Result:
    return work(_session, item)
