from argparse import Namespace

from grader.commands import options_from
from grader.errors import UsageError
from grader.grading.rubric import Rubric
from grader.grading.session import Session
from grader.mutation.audit import audit
from grader.mutation.display import show_audit, show_generated
from grader.mutation.generated import judge_generated, read_equivalents
from grader.mutation.template import write_template
from grader.reports.files import as_json, write_atomically
from grader.reports.html import page
from grader.reports.terminal import new_console


def run(arguments: Namespace) -> int:
    options, console = options_from(arguments), new_console()
    if (arguments.action == "new") != bool(arguments.name):
        raise UsageError("a name goes with `new`, as in `grader mutants new no_decay`")
    if arguments.action and (arguments.json or arguments.html or arguments.detail):
        raise UsageError(f"--json, --html and --detail do not go with `{arguments.action}`")
    if arguments.action == "new":
        written = write_template(Rubric(options), arguments.name)
        console.print(f"Wrote {written}. Put the mistake in, and run the audit.")
        return 0
    session = Session(options, arguments.launcher)
    if arguments.action == "generate":
        equivalents = read_equivalents(session.rubric)
        return int(not show_generated(judge_generated(session), equivalents, console))
    found = audit(session)
    if arguments.json:
        write_atomically(arguments.json, as_json(found))
    if arguments.html:
        write_atomically(arguments.html, page("audit", audit=found))
    show_audit(found, console, arguments.detail)
    return int(not found.passed)
