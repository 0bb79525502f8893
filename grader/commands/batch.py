import tempfile
from argparse import Namespace
from collections import Counter
from pathlib import Path

from rich.progress import track

from grader.commands import options_from
from grader.course import gradebooks
from grader.course.batch import Batch, recorded_seed
from grader.course.collect import collect
from grader.course.moodle import Worksheet
from grader.errors import UsageError
from grader.grading.session import Session
from grader.reports.files import write_atomically
from grader.reports.terminal import new_console

_OBSTACLES_SHOWN = 5


def run(arguments: Namespace) -> int:
    out: Path = arguments.out
    if arguments.seed is None:
        arguments.seed = recorded_seed(out)
    session = Session(options_from(arguments, must_confine=True), arguments.launcher)
    rubric = session.rubric
    worksheet = Worksheet(arguments.worksheet) if arguments.worksheet else None
    instructors_own = [path.resolve() for path in (out, arguments.worksheet, rubric.config_path) if path]
    with tempfile.TemporaryDirectory(prefix="grader-") as work:
        entries = collect(arguments.source, Path(work), rubric.exercise, instructors_own)
        if worksheet and not any(entry.site == "moodle" for entry in entries):
            raise UsageError(f"--worksheet needs a Moodle download, and {arguments.source} is not one")
        batch = Batch(session, entries, out)
        bar = new_console(stderr=True)
        # No refreshing thread, because the workers are forked.
        for _ in track(
            batch.run(),
            "Grading",
            len(batch.pending),
            auto_refresh=False,
            console=bar,
            transient=True,
            disable=not bar.is_terminal,
        ):
            pass

    rows, console, title = batch.rows, new_console(), rubric.exercise.title
    # Excel needs the byte-order mark to read names as UTF-8.
    write_atomically(out / "grades.csv", gradebooks.grades_csv(rows, list(rubric.points)), "utf-8-sig")
    files = {"class.html": gradebooks.class_page(rows, title, rubric.options.seed)}
    if any(row.site == "canvas" for row in rows):
        files["canvas.csv"] = gradebooks.canvas_csv(rows, arguments.assignment or title)
    if worksheet:
        files["moodle.csv"], missing = worksheet.filled(rows)
        if missing:
            console.print(f"Graded, but not in the worksheet: {', '.join(missing)}", style="yellow")
    elif any(row.site == "moodle" for row in rows):
        console.print("To fill in Moodle's grading worksheet, run this again with --worksheet FILE.")
    for name in {"canvas.csv", "moodle.csv"} - files.keys():  # an earlier run's would import old grades
        (out / name).unlink(missing_ok=True)
    for name, text in files.items():
        write_atomically(out / name, text)

    counts = Counter(row.status for row in rows)
    tally = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
    unchanged = len(rows) - len(batch.pending)
    sites = ", ".join(sorted({row.site for row in rows if row.site}))
    console.print(f"Learners{f' from {sites}' if sites else ''}: {len(rows)} ({tally}).")
    obstacles = Counter(row.symptom for row in rows if row.status == "not_runnable")
    for message, count in obstacles.most_common(_OBSTACLES_SHOWN):
        console.print(f"  {count} not runnable: {message}", style="yellow")
    if noted := sum(bool(row.notes) for row in rows):
        console.print(f"  {noted} with notes in grades.csv: read those before you import.", style="yellow")
    console.print(f"Graded {len(batch.pending)}, {unchanged} unchanged. Seed {rubric.options.seed}.")
    console.print(f"In {out}: grades.csv, {', '.join(files)}, feedback/")
    if counts["grader_failure"]:
        console.print(
            "The grader failed on some, and their scores are empty. Run this again to retry them.",
            style="red",
        )
        return 3
    return 0
