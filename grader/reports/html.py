"""Self-contained pages: no scripts, no requests, and everything escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from grader.grading.report import Report
from grader.reports import charts

if TYPE_CHECKING:
    import jinja2


@cache
def template(name: str) -> "jinja2.Template":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("grader.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["number"] = lambda value: f"{value:g}"
    return environment.get_template(f"{name}.html")


def page(name: str, /, **context: Any) -> str:
    return template(name).render(context)


def report_page(report: Report) -> str:
    return page("report", report=report, charts=charts)
