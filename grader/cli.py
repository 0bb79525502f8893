"""The command line. It imports next to nothing, so that torch starts loading in the server at once."""

import argparse
import gc
import io
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from grader.errors import GraderFailure, UsageError
from grader.isolation.launch import start_launcher
from grader.options import DEFAULT_EXERCISE

OUTPUTS = {
    "json": "the report as JSON",
    "html": "the report as a page",
    "junit": "JUnit XML",
    "gradescope": "Gradescope's results.json",
    "classroom50": "Classroom 50's result.json",
}
_EXPLAINED = {
    "--p": (10.0, "the parameter"),
    "--g": (2.0, "its gradient"),
    "--m": (0.0, "the first moment so far"),
    "--v": (0.0, "the second moment so far"),
    "--step": (1, "the step number"),
    "--lr": (0.1, "the learning rate"),
    "--beta1": (0.9, "the first moment's rate"),
    "--beta2": (0.999, "the second moment's rate"),
    "--eps": (1e-8, "what is added to the denominator"),
    "--weight-decay": (0.1, "the decay"),
}


def _parser() -> argparse.ArgumentParser:
    course = argparse.ArgumentParser(add_help=False)
    option = course.add_argument_group("the course's choices").add_argument
    option("--config", type=Path, metavar="FILE", help="weights, limits and more (default: ./grader.toml)")
    option("--form", help="require this form: function or optimizer")
    option("--seed", type=int, help="repeat an earlier run's inputs")
    option("--checks", type=Path, metavar="PATH", help="a file or folder of checks to add")
    option("--mutants", type=Path, metavar="DIR", help="use this catalogue of mutants instead")
    option("--exercise", type=Path, metavar="DIR", default=DEFAULT_EXERCISE, help="use another exercise")

    parser = argparse.ArgumentParser(
        prog="grader",
        description="Grade AdamW solutions, and name their mistakes.",
        epilog="Exit status: 0 passed, 1 not passed, 2 wrong usage or configuration, 3 the grader failed.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=purpose, parents=[course], allow_abbrev=False
        )

    grade, watch = command("grade", "grade a submission"), command("watch", "grade again on every save")
    for each in (grade, watch):
        each.add_argument(
            "path", type=Path, nargs="?", default=Path("submission"), help="a file, notebook or folder"
        )
        each.add_argument("--tier", action="append", default=[], help="run only this tier; can be repeated")
        for name, what in OUTPUTS.items() if each is grade else [("html", OUTPUTS["html"])]:
            each.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"write {what}")
    grade.add_argument("--min-score", type=float, metavar="N", help="exit with 0 if the score is at least N")
    grade.add_argument("--run-as", metavar="USER", help="as root on Linux, run the submission as this user")

    explain = command("explain", "walk through one update in numbers")
    explain.add_argument("path", type=Path, nargs="?", help="a submission to set beside the expected values")
    for flag, (default, meaning) in _EXPLAINED.items():
        explain.add_argument(
            flag, type=type(default), default=default, metavar="N", help=f"{meaning} ({default:g})"
        )

    batch = command("batch", "grade a whole class")
    batch.add_argument("source", type=Path, help="a folder or zip of submissions")
    batch.add_argument("--out", type=Path, metavar="DIR", required=True, help="where the results go")
    batch.add_argument("--assignment", metavar="TITLE", help="the assignment's column in Canvas")
    batch.add_argument("--worksheet", type=Path, metavar="FILE", help="a Moodle grading worksheet to fill in")
    for each in (grade, batch):
        each.add_argument("--allow-unconfined", action="store_true", help="grade even with no confinement")

    mutants = command("mutants", "audit the checks against the mutants")
    mutants.add_argument(
        "action",
        nargs="?",
        choices=("new", "generate"),
        help="new: write a template; generate: audit with mutmut",
    )
    mutants.add_argument("name", nargs="?", help="the new mutant's id")
    mutants.add_argument("--detail", action="store_true", help="list the checks that kill each mutant")
    for name in ("json", "html"):
        mutants.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"write {OUTPUTS[name]}")

    command("init", "write a learner's workspace").add_argument("folder", type=Path)
    bundle = command("bundle", "build the upload for a hosted grader")
    bundle.add_argument("service", choices=("gradescope", "classroom50"))
    bundle.add_argument("--out", type=Path, metavar="FILE", help="the zip to write (default: SERVICE.zip)")
    return parser


def _run(arguments: argparse.Namespace) -> int:
    audits = arguments.command == "mutants" and arguments.action != "new"
    runs_code = audits or arguments.command == "batch" or getattr(arguments, "path", None)
    arguments.launcher = start_launcher(arguments.exercise) if runs_code else None
    try:
        status: int = import_module(f"grader.commands.{arguments.command}").run(arguments)
        return status
    finally:
        if arguments.launcher:
            arguments.launcher.close()
        gc.freeze()  # spares the collection at exit


def main() -> NoReturn:
    arguments = _parser().parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the judge's arrays are tiny, and idle threads spin
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(_run(arguments))
    except KeyboardInterrupt:
        sys.exit(130)
    except UsageError as error:
        print(f"grader: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if not isinstance(error, GraderFailure):
            traceback.print_exc()
        print(f"grader: the grader itself failed, so there is no grade: {error}", file=sys.stderr)
        sys.exit(3)
