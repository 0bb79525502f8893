"""Classroom 50 runs this in the learner's checkout, and reads result.json from there."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

bundle, checkout = Path(__file__).resolve().parent, Path.cwd()
result = checkout / "result.json"
result.unlink(missing_ok=True)  # a learner could have committed one

python = os.environ.get("GRADER_PYTHON")
if not python:
    home = Path(tempfile.mkdtemp())
    uv, python = str(home / "uv/bin/uv"), str(home / "venv/bin/python")
    for command in (
        [sys.executable, "-m", "pip", "install", "--target", str(home / "uv"), "uv"],
        [uv, "venv", "--python", "3.11", str(home / "venv")],
        [
            uv,
            "pip",
            "install",
            "--python",
            python,
            "--compile-bytecode",
            "--torch-backend",
            "cpu",
            "-r",
            "requirements.txt",
        ],
    ):
        subprocess.run(command, cwd=bundle, check=True)

arguments = "@ARGUMENTS@"
grade = [python, "-m", "grader", "grade", str(checkout), *arguments.split(), "--classroom50", str(result)]
status = subprocess.run(grade, cwd=bundle).returncode
sys.exit(0 if status in (0, 1) and result.exists() else status or 3)  # a low score is not an error
