"""Confinement on Linux: Landlock decides which files can be opened, and seccomp shuts everything else."""

import contextlib
import errno
import fcntl
import os
import site
import sys
import sysconfig
import termios
from collections.abc import Iterable, Iterator
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS
from seccompy import ArgCmp, CmpOp

from grader.options import PACKAGE

_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")
_HARMLESS_FILES = ("/dev/urandom", "/proc/cpuinfo", "/sys/devices/system/cpu", "/etc/localtime")
_OTHER_INSTALLS = ("grader", "*-packages/grader", "python*/*-packages/grader")

# Nothing here starts a thread or process, opens a socket, sends a signal or changes a file's metadata.
_ALLOWED_CALLS = """
    read readv pread64 write writev lseek close dup dup2 dup3 pipe2 getdents64 getcwd chdir
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    mmap munmap mremap mprotect brk futex poll ppoll select pselect6 sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo exit exit_group
"""
_FIRST_PRIVILEGED_ADVICE = 100  # MADV_HWPOISON

Rule = tuple[str, AccessFS]


def _readable(path: Path, hidden: Iterable[Path]) -> Iterator[Rule]:
    """Rules for all of `path` but `hidden`. Landlock cannot subtract, so they go around."""
    if path.is_file() or path.is_char_device():
        yield str(path), AccessFS.READ_FILE
        return
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if path.is_dir() and not inside:
        yield str(path), AccessFS.READ_FILE | AccessFS.READ_DIR
    elif path.is_dir() and path not in inside:
        yield str(path), AccessFS.READ_DIR  # imports list a folder before they read from it
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _readable(entry, inside)


def _system_call_filter() -> seccompy.Filter:
    calls = seccompy.Filter(default=seccompy.Action.ERRNO | errno.EACCES)
    for name in _ALLOWED_CALLS.split():
        with contextlib.suppress(ValueError):  # arm64 lacks the older calls
            calls.allow(name)
    # Before ABI 3, Landlock lets O_TRUNC empty a file that is opened only for reading.
    calls.allow("openat", args=[ArgCmp(2, CmpOp.MASKED_EQ, 0, mask=os.O_TRUNC)])
    calls.allow("openat", args=[ArgCmp(2, CmpOp.MASKED_EQ, os.O_WRONLY, mask=os.O_ACCMODE)])
    calls.allow("madvise", args=[ArgCmp(2, CmpOp.LT, _FIRST_PRIVILEGED_ADVICE)])
    calls.allow("prlimit64", args={0: 0, 2: 0})  # read its own limits
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.allow("fcntl", args={1: command})
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        calls.allow("ioctl", args={1: request})
    return calls


class Confinement:
    """Planned once in the server, applied in each child."""

    def __init__(self, exercise: Path) -> None:
        self._abi = 0
        with contextlib.suppress(OSError):
            self._abi = landlockpy.abi_version()
        self._calls = None
        with contextlib.suppress(OSError):
            self._calls = _system_call_filter() if seccompy.supported() else None
        if self._calls:
            _ = self._calls.program  # compiled on first use

        beside_torch = str(Path(sys.modules["torch"].__path__[0]).parent)
        packages = [*site.getsitepackages(), *(entry for entry in sys.path if entry.endswith("-packages"))]
        places = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", beside_torch, *packages]
        roots = {Path(place).resolve() for place in (*places, *_SYSTEM_LIBRARIES, *_HARMLESS_FILES)}
        installs = [found for root in roots for pattern in _OTHER_INSTALLS for found in root.glob(pattern)]
        # In a checkout the catalogue lies beside the package.
        self._hidden = [PACKAGE, PACKAGE.parent / "mutants", exercise, *installs]
        self._rules = [rule for root in roots for rule in _readable(root, self._hidden)]
        self._rules.append((os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE))
        sys.path[:] = [entry for entry in sys.path if any(map(Path(entry).resolve().is_relative_to, roots))]

    def restrict_files(self, readable: Path, trusted: bool) -> int:
        """Returns the Landlock ABI in force, 0 for none."""
        if self._abi:
            own = list(_readable(readable, [] if trusted else self._hidden))
            handled = landlockpy.fs_for_abi(self._abi)
            rules = landlockpy.Ruleset(
                handled_fs=handled, handled_net=landlockpy.AccessNet.NONE, best_effort=False
            )
            with rules:
                for path, access in self._rules + own:
                    with contextlib.suppress(FileNotFoundError):  # removed since the server started
                        rules.allow_path(path, access)
                rules.restrict()
        return self._abi

    def restrict_calls(self) -> bool:
        if self._calls:
            self._calls.load()
        return self._calls is not None
