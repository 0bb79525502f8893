from argparse import Namespace

from grader.commands import options_from
from grader.course.workspace import write_workspace
from grader.grading.rubric import Rubric


def run(arguments: Namespace) -> int:
    written, kept = write_workspace(Rubric(options_from(arguments)), arguments.folder)
    for path in written:
        print(f"Wrote {path}")
    for path in kept:
        print(f"Kept {path}, which was there already")
    print(f"Next: run `make grade` in {arguments.folder}.")
    return 0
