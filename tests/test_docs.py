"""Run the docs' commands. A block with a file name is saved, and a command marked "fails" must fail."""

import re
import shutil
import zipfile
from pathlib import Path

import learners
import msgspec
import pytest
from conftest import GRADER, ROOT, run, write

from grader.grading.config import Config
from grader.grading.report import Report
from grader.isolation.messages import Limits

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These take minutes or never end. .ci/run and other tests run them; here make only has to know them.
ONLY_PLANNED = ("make test", "make watch", "make mutmut", "make bench")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run_and_the_links_lead_somewhere(page, monkeypatch):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w ]", "", each).lower().replace(" ", "-") for each in headings
        ]

    for name in ("examples", "grader"):
        Path(name).symlink_to(ROOT / name)
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy2(ROOT / name, name)
    write(".venv/ready", "")
    Path(".venv/bin").symlink_to(GRADER.parent)
    write("submission/adamw.py", (ROOT / "grader/adamw/starters/function.py").read_text())
    with zipfile.ZipFile("download.zip", "w") as download:
        download.writestr("doejane_1_2_adamw.py", learners.function())
    monkeypatch.setenv("PATH", str(GRADER.parent), prepend=":")

    for language, name, block in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if name:
            write(name, block)
        for line in block.splitlines() if language == "sh" else ():
            done = run("sh", "-c", line.replace("make", "make -n", line.startswith(ONLY_PLANNED)))
            assert (done.returncode != 0) == ("fails" in line), line + done.stdout + done.stderr
            assert done.returncode == 0 or "/ 100" in done.stdout


def test_the_reference_names_every_option_key_and_field():
    text = (ROOT / "docs/reference.md").read_text()
    options = re.findall(r'"(--[a-z][\w-]*)"', (ROOT / "grader/cli.py").read_text())
    fields = [field.name for record in (Config, Limits, Report) for field in msgspec.structs.fields(record)]
    assert [name for name in options + fields if not re.search(rf"`\[?{name}\]?`", text)] == []
