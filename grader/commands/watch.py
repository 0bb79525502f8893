import contextlib
from argparse import Namespace
from pathlib import Path

import watchfiles

from grader.commands import options_from
from grader.commands.grade import publish
from grader.errors import GraderFailure, UsageError
from grader.grading.session import Session
from grader.grading.submission import CODE_SUFFIXES, files_in
from grader.reports import terminal

_SETTLE_MS = 8  # an editor's save is several events
_RECHECK_MS = 300


def run(arguments: Namespace) -> int:
    path: Path = arguments.path
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    console = terminal.new_console()
    # Editors save by replacing the file, so it is the folder that is watched. An event is only a cue to
    # look, and so is silence: a save is not missed if the folder itself was replaced.
    cues = watchfiles.watch(
        path if path.is_dir() else path.parent,
        recursive=path.is_dir(),
        step=_SETTLE_MS,
        debounce=_RECHECK_MS,
        rust_timeout=_RECHECK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    graded = None
    with (
        Session(options_from(arguments), arguments.launcher) as session,
        contextlib.suppress(KeyboardInterrupt),
    ):
        while True:
            with contextlib.suppress(FileNotFoundError):  # caught in the middle of a save
                if (saved := _version(path)) != graded:
                    try:
                        report = session.grade(path).for_learner()
                        console.clear()
                        publish(report, arguments)
                    except (GraderFailure, PermissionError) as error:
                        console.print(f"No grade this time: {error}", style="red")
                    console.print("Watching for saves. Ctrl-C stops.\n", style="dim")
                    graded = saved
            next(cues)
    return 0


def _version(path: Path) -> list[tuple[Path, int, int, int]]:
    code = {file: file.stat() for file in files_in(path) if file.suffix.lower() in CODE_SUFFIXES}
    return [(file, status.st_ino, status.st_mtime_ns, status.st_size) for file, status in code.items()]
