"""JUnit XML: a suite for each tier, and a case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.grading.report import Report


def render(report: Report) -> str:
    root = Element("testsuites", name=report.exercise)
    for tier in report.tiers:
        # Tools show a skipped case as harmless, so a check that could not run is an error.
        tags = [
            {"failed": "failure", "not_run": "error"}.get(check.status, check.status) for check in tier.checks
        ]
        counts = {
            "failures": tags.count("failure"),
            "errors": tags.count("error"),
            "skipped": tags.count("skipped"),
        }
        attributes = {name: str(count) for name, count in ({"tests": len(tags)} | counts).items()}
        suite = SubElement(root, "testsuite", attributes, name=f"{tier.id} {tier.name}")
        for check, tag in zip(tier.checks, tags, strict=True):
            case = SubElement(suite, "testcase", classname=tier.id, name=check.id)
            if tag != "passed":
                SubElement(case, tag, message=check.message).text = report.explain(check)
    if report.problem and not report.failures:
        suite = SubElement(
            root, "testsuite", name="submission", tests="1", failures="1", errors="0", skipped="0"
        )
        case = SubElement(suite, "testcase", classname="submission", name="loads")
        SubElement(case, "failure", message=report.problem.message).text = str(report.problem)
    indent(root)
    return tostring(root, "unicode", xml_declaration=True) + "\n"
