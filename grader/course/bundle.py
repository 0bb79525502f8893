"""`grader bundle`: a zip that holds the grader and the course's choices, for a hosted service."""

import zipfile
from importlib import metadata
from pathlib import Path

from grader.course.workspace import TEMPLATES
from grader.grading.rubric import Rubric
from grader.grading.submission import files_in
from grader.options import DEFAULT_EXERCISE, PACKAGE

SCRIPTS = {"gradescope": ("setup.sh", "run_autograder"), "classroom50": ("autograder.py",)}
_EXECUTABLE = 0o100755 << 16


def write_bundle(rubric: Rubric, service: str, target: Path) -> None:
    # The entry scripts run in the bundle's folder, with these arguments.
    arguments = ["--config=grader.toml", "--mutants=mutants"]
    trees = {"grader": PACKAGE}
    for mutant in rubric.catalogue:
        path = mutant.submission.folder or mutant.submission.path
        trees[f"mutants/{path.name}"] = path
    if rubric.folder != DEFAULT_EXERCISE:
        trees["exercise"] = rubric.folder
        arguments.append("--exercise=exercise")
    if checks := rubric.options.checks:
        trees["checks" if checks.is_dir() else "checks/extra.py"] = checks
        arguments.append("--checks=checks")
    if rubric.options.form:
        arguments.append(f"--form={rubric.options.form}")
    needs = [need for need in metadata.requires("adamw-grader") or () if "extra ==" not in need]

    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for name in SCRIPTS[service]:
            script = zipfile.ZipInfo(name)
            script.external_attr = _EXECUTABLE
            bundle.writestr(
                script, (TEMPLATES / name).read_text("utf-8").replace("@ARGUMENTS@", " ".join(arguments))
            )
        bundle.writestr("requirements.txt", "\n".join(["-c grader/constraints.txt", *needs, ""]))
        bundle.writestr("grader.toml", rubric.config_path.read_bytes() if rubric.config_path else b"")
        bundle.writestr("mutants/.keep", b"")
        for name, root in trees.items():
            for file in files_in(root):
                if file.resolve() != target.resolve():
                    bundle.write(file, Path(name, file.relative_to(root)))
