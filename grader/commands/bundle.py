from argparse import Namespace
from pathlib import Path

from grader.commands import options_from
from grader.course.bundle import write_bundle
from grader.grading.rubric import Rubric


def run(arguments: Namespace) -> int:
    target = arguments.out or Path(f"{arguments.service}.zip")
    write_bundle(Rubric(options_from(arguments)), arguments.service, target)
    print(f"Wrote {target}")
    return 0
