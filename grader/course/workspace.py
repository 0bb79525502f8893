"""`grader init`: a learner's workspace, with no solution in it."""

import json
from importlib import metadata
from pathlib import Path

from grader.errors import UsageError
from grader.grading.rubric import Rubric
from grader.options import DEFAULT_EXERCISE, PACKAGE

TEMPLATES = Path(__file__).with_name("templates")


def write_workspace(rubric: Rubric, folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files written, and those that were there already and are left alone."""
    starter = rubric.folder / "starters" / f"{rubric.form or rubric.exercise.forms[0]}.py"
    if not starter.is_file():
        raise UsageError(f"the exercise has no {starter.relative_to(rubric.folder)}")
    options = [] if rubric.folder == DEFAULT_EXERCISE else [f'--exercise "{rubric.folder}"']
    form = [f"--form {rubric.options.form}"] if rubric.options.form else []
    makefile = (TEMPLATES / "Makefile").read_text("utf-8").replace("@SOURCE@", _installed_from())
    copies = {
        f"submission/{rubric.exercise.filename}": starter,
        "README.md": rubric.folder / "statement.md",
        "grader.toml": rubric.config_path,
        "constraints.txt": PACKAGE / "constraints.txt",
    }
    files = {name: path.read_bytes() for name, path in copies.items() if path and path.is_file()}
    files["Makefile"] = makefile.replace("@OPTIONS@", " ".join(options + form)).encode()
    workflow, rules = (TEMPLATES / "grade.yml").read_text("utf-8"), "--config grader.toml"
    files[".github/workflows/grade.yml"] = workflow.replace(rules, " ".join([rules, *form])).encode()
    files[".gitignore"] = b".venv/\n__pycache__/\nreport.html\n"
    written, kept = [], []
    for name, content in files.items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
            written.append(path)
        except OSError as error:
            if not path.exists():
                raise UsageError(f"cannot write {path}: {error.strerror}") from None
            kept.append(path)
    return written, kept


def _installed_from() -> str:
    """What pip was given to install this grader, so that the workspace installs the same."""
    origin = json.loads(metadata.distribution("adamw-grader").read_text("direct_url.json") or "{}")
    if git := origin.get("vcs_info"):
        return f"{git['vcs']}+{origin['url']}@{git['commit_id']}"
    return str(origin.get("url", ""))
