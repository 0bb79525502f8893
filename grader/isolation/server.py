"""The fork server: import torch once, then fork a child for each request.

It also forks branches: copies of itself for other judges.
It never holds a submission, the reference or the judge's environment, so a child inherits none of them.
"""

import ctypes
import gc
import os
import signal
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.isolation.child import ChildProgram

_PR_SET_PDEATHSIG = 1


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _warm_up(exercise: str) -> "ChildProgram":
    _die_with_parent()  # before the slow import, during which the judge may be killed
    from grader.isolation.child import ChildProgram

    program = ChildProgram(Path(exercise), _die_with_parent)
    gc.freeze()  # or a child's first collection walks, and so copies, all of torch
    return program


def serve_once(exercise: str) -> None:
    _warm_up(exercise).run("fresh")


def serve_forks(exercise: str) -> None:
    program = _warm_up(exercise)
    control = socket.socket(fileno=0)
    while True:
        message, streams, _, _ = socket.recv_fds(control, 64, 3)
        if not message:
            os._exit(0)
        if message.isdigit():
            _, status, usage = os.wait4(int(message), 0)
            control.send(b"%d %f" % (os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime))
            continue
        pid = os.fork()
        if pid == 0:
            os.setsid()
            for standard, stream in enumerate(streams):
                os.dup2(stream, standard)
            os.closerange(3, max(streams) + 1)
            if message == b"branch":
                _die_with_parent()
                continue
            control.detach()
            program.run("fork")
        for stream in streams:
            os.close(stream)
        if message == b"fork":
            control.send(b"%d" % pid)
