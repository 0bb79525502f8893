import io
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import learners
import msgspec
import pytest
from conftest import grader, write
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from grader.grading.report import Report, TierResult
from grader.reports import github, hosted, terminal
from grader.reports.files import FORMATS

NASTY = (
    "\x1b[2J\x07[bold]x[/nope]<script>alert(1)</script>]]>\n::error::boo\n##[error]boo ![i](x) |\ud800\u202e"
)
NOISY = f"print({NASTY!a})\n" + learners.function(first=f"if t > 1000: raise ValueError({NASTY!a})")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


def every_format(report):
    console = Console(file=io.StringIO(), width=500)
    terminal.show(report, console)
    rendered = {name: render(report) for name, render in FORMATS.items()}
    annotations = "\n".join(github.annotations(report, Path()))
    return rendered | {
        "terminal": console.file.getvalue(),
        "summary": github.summary(report),
        "annotations": annotations,
    }


def test_learners_text_is_inert_in_every_format(grade):
    rendered = every_format(grade(NOISY, "<b>\x1b[31m,a:.py"))
    for text in rendered.values():
        assert not set(text.encode().decode()) & set("\x1b\x07\u202e")
    assert "[bold]x[/nope]" in rendered["terminal"] and "##[" not in rendered["terminal"]
    assert not any(line.lstrip().startswith("::") for line in rendered["terminal"].splitlines())
    assert not {"script", "img"} & {tag for tag, _ in Page(rendered["html"]).tags}
    assert "<script>" in ElementTree.fromstring(rendered["junit"]).find(".//failure").text
    assert "<script" not in rendered["summary"] and "![i]" not in rendered["summary"]
    assert re.fullmatch(
        r"::error file=<b>\\x1b\[31m%2Ca%3A\.py,line=\d+,title=[^:]*::.*", rendered["annotations"]
    )


def test_in_github_actions_the_report_cannot_issue_commands():
    write("repository/.git/HEAD", ""), write("repository/submission/adamw.py", NOISY)
    done = grader("grade", "repository/submission", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY="summary.md")
    first, *lines = done.stdout.splitlines()
    after = lines[lines.index(f"::{first.removeprefix('::stop-commands::')}::") + 1 :]
    assert [line.partition(",title")[0] for line in after] == ["::error file=submission/adamw.py,line=9"]
    assert "| T2 Jacobian and permutation | 10 passed, 1 failed |" in Path("summary.md").read_text()


@pytest.mark.parametrize(("level", "hints", "numbers"), [("full", 1, 1), ("hints", 1, 0), ("verdicts", 0, 0)])
def test_the_feedback_level_holds_in_every_format(configured, level, hints, numbers):
    report = configured(f'feedback = "{level}"').grade(write("adamw.py", learners.function("unscaled_decay")))
    rendered = every_format(report.for_learner())
    del rendered["classroom50"]  # only ever has verdicts
    for name, text in rendered.items():
        shown = "not scaled by the learning rate" in text, report.lead.evidence.expected in text
        assert (name, *shown) == (name, hints, numbers)


@pytest.mark.parametrize(
    "source",
    [
        learners.function(),
        learners.function("gradient_ascent"),
        learners.function(last="w = w * 1e9"),
        "",
        NOISY,
    ],
)
def test_the_page_is_self_contained_and_draws_any_run(grade, source):
    report = grade(source)
    text = FORMATS["html"](report)
    tags = Page(text).tags
    assert not any({"src", "href"} & attributes.keys() for _, attributes in tags)
    lines = [attributes["points"] for tag, attributes in tags if tag == "polyline"]
    assert [len(line.split()) for line in lines] == (
        [len(report.experiment.losses), 201] * 2 if source else []
    )
    assert not re.search("nan|inf", "".join(lines))


def test_a_report_reads_back_from_its_json(grade):
    report = grade(learners.optimizer("no_decay", validation="pass"))
    assert msgspec.json.decode(FORMATS["json"](report), type=Report) == report


def test_junit_counts_match_and_an_unloadable_file_fails(grade):
    report = grade(learners.function("no_decay"))
    root = ElementTree.fromstring(FORMATS["junit"](report))
    assert (
        sum(int(suite.get("failures")) for suite in root)
        == len(root.findall(".//failure"))
        == len(report.failures)
    )
    assert "Syntax error" in ElementTree.fromstring(FORMATS["junit"](grade("def ("))).find(".//failure").text


@given(st.lists(st.tuples(st.integers(1, 50), st.floats(0, 1)), min_size=1, max_size=5))
def test_classroom50_scores_are_whole_and_add_up(shares):
    total = sum(weight for weight, _ in shares)
    points = [(100 * weight / total, earned) for weight, earned in shares]
    tiers = [TierResult("T", "", earned == 1, most * earned, most, []) for most, earned in points]
    score = sum(tier.score for tier in tiers)
    report = Report(
        exercise="", passed=False, score=score, seed=0, source="", source_sha256=None, tiers=tiers
    )
    result = hosted.classroom50(report)
    assert sum(test["max-score"] for test in result["tests"]) == result["max-score"] == 100
    assert all(
        type(test["score"]) is int and 0 <= test["score"] <= test["max-score"] for test in result["tests"]
    )
    assert abs(result["score"] - score) <= len(tiers)
