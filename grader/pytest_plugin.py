"""`pytest --submission PATH`: one item for each check. Without the option, nothing more is imported."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import grader

if TYPE_CHECKING:
    from grader.grading.report import CheckResult

_KEYWORDS = {"seed": int, "form": str, "config": str, "checks": str, "exercise": str}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader")
    group.addoption("--submission", metavar="PATH", help="grade this file or folder, one item for each check")
    for name, kind in _KEYWORDS.items():
        group.addoption(f"--grader-{name}", type=kind, help=f"as `grader grade --{name}`")
    group.addoption("--allow-unconfined", action="store_true", help="as `grader grade --allow-unconfined`")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    collected = yield
    if isinstance(collector, pytest.Session) and (path := collector.config.getoption("submission")):
        collected.result.append(SubmissionChecks.from_parent(collector, name=path, nodeid="submission"))
    return collected


class SubmissionChecks(pytest.Collector):
    def collect(self) -> Iterator["CheckItem"]:
        # The submission is graded here, because its form decides which checks there are.
        option = self.config.getoption
        keywords = {name: option(f"grader_{name}") for name in _KEYWORDS}
        try:
            report = grader.grade(self.name, allow_unconfined=option("allow_unconfined"), **keywords)
        except (grader.UsageError, grader.GraderFailure) as error:
            raise self.CollectError(f"No grade: {error}") from None
        for tier in report.tiers:
            self.config.addinivalue_line("markers", f"{tier.id}: the grader's {tier.name} tier")
            for check in tier.checks:
                item = CheckItem.from_parent(self, name=f"{tier.id}::{check.id}", report=report, check=check)
                item.add_marker(tier.id)
                yield item


class CheckItem(pytest.Item):
    def __init__(self, *, report: "grader.Report", check: "CheckResult", **node: Any) -> None:
        super().__init__(**node)
        self.report, self.check = report, check

    def runtest(self) -> None:
        # A check that could not run fails. Skipping it would let a broken file exit with status 0.
        if self.check.status != "passed":
            cause = (
                (self.report.problem or self.report.failures[-1].message)
                if self.check.status == "not_run"
                else ""
            )
            pytest.fail(f"{self.report.explain(self.check)} {cause}\nSeed {self.report.seed}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int | None, str]:
        return Path(self.config.getoption("submission")).absolute(), None, f"{self.name}: {self.check.title}"
