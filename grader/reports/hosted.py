"""Result files for Gradescope and Classroom 50."""

import math
import os
from datetime import UTC, datetime
from typing import Any

from grader.grading.report import Report, TierResult


def _summary(report: Report) -> str:
    lines = [f"{report.verdict}: {report.score:g} / {report.max_score}", str(report.problem or "")]
    lines += [str(mistake) for mistake in report.diagnosis]
    if example := report.counterexample:
        lines.append(f"This gives {example.actual}, and should print {example.expected}:\n{example.code}")
    lines += [report.localisation or "", *(f"Remark: {each.message} {each.why}" for each in report.remarks)]
    lines += [*report.notes, report.output and f"Your code printed:\n{report.output}", f"Seed {report.seed}"]
    return "\n\n".join(filter(None, lines))


def _tier_output(tier: TierResult) -> str:
    failures = [f"{check.title}\n{check.details}" for check in tier.checks if check.status == "failed"]
    return "\n\n".join([tier.tally, *failures])


def gradescope(report: Report) -> dict[str, Any]:
    return {
        "score": report.score,
        "output": _summary(report),
        "output_format": "text",  # the default renders HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "seed": report.seed,
            "source_sha256": report.source_sha256,
            "isolation": report.isolation,
        },
        "tests": [
            {
                "name": f"{tier.id} {tier.name}",
                "score": tier.score,
                "max_score": tier.max_score,
                "status": "passed" if tier.passed else "failed",
                "output": _tier_output(tier),
            }
            for tier in report.tiers
        ],
    }


def classroom50(report: Report) -> dict[str, Any]:
    """Its scores are integers. Rounding running totals keeps the tiers adding up to the whole."""
    tests, earned, available = [], 0.0, 0.0
    for tier in report.tiers:
        maximum = round(available + tier.max_score) - round(available)
        score = maximum if tier.passed else min(math.floor(earned % 1 + tier.score), max(maximum - 1, 0))
        earned, available = earned + tier.score, available + tier.max_score
        name = f"{tier.id} {tier.name}"
        tests.append({"test-name": name, "passed": tier.passed, "score": score, "max-score": maximum})
    setting = os.environ.get
    return {
        "schema": "classroom50/result/v1",
        "classroom": setting("CLASSROOM", ""),
        "assignment": setting("ASSIGNMENT", ""),
        "submission": setting("SUBMISSION_TAG", ""),
        "commit": setting("COMMIT_URL", ""),
        "release": setting("RELEASE_URL") or setting("COMMIT_URL", ""),
        "review": setting("REVIEW_URL") or setting("COMMIT_URL", ""),
        "datetime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": sum(test["score"] for test in tests),
        "max-score": report.max_score,
        "tests": tests,
    }
