"""The result record. Every output format is rendered from this and from nothing else."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.isolation.messages import Fault, Isolation, Location

SCHEMA_VERSION = 1
MAX_SCORE = 100
Status = Literal["passed", "failed", "not_run", "skipped"]
Level = Literal["verdicts", "hints", "full"]
Point = tuple[float, float]


class Evidence(Struct):
    """One number that was wrong. Values are text, since JSON has no NaN."""

    inputs: dict[str, str]
    expected: str
    actual: str

    @property
    def given(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.inputs.items())


class CheckResult(Struct):
    id: str
    title: str
    status: Status
    message: str = ""
    hint: str = ""
    location: Location | None = None
    evidence: Evidence | None = None

    @property
    def details(self) -> str:
        """Everything known about a failure, as plain lines."""
        lines = [f"{self.location}: {self.message}" if self.location else self.message, self.hint]
        if self.evidence:
            lines += [self.evidence.given, f"expected {self.evidence.expected}, got {self.evidence.actual}"]
        return "\n".join(filter(None, lines))


class TierResult(Struct):
    id: str
    name: str
    passed: bool
    score: float
    max_score: float
    checks: list[CheckResult]

    @property
    def status(self) -> Status:
        seen = {check.status for check in self.checks}
        worst_first: tuple[Status, ...] = ("failed", "not_run", "skipped")
        return next((status for status in worst_first if status in seen), "passed")

    @property
    def passed_count(self) -> int:
        return sum(check.status == "passed" for check in self.checks)


class Mistake(Struct):
    id: str
    title: str
    hint: str
    tied_with: list[str] = []  # other mistakes that explain the same behaviour equally well


class Remark(Struct):
    id: str
    message: str
    why: str


class Convention(Struct):
    id: str
    description: str
    accepted: bool = True


class Counterexample(Struct):
    code: str
    expected: str
    actual: str


class Trajectory(Struct):
    trajectory: list[Point]
    losses: list[float]


class Experiment(Trajectory):
    """A descent on 0.5 * sum(curvature * (p - target)^2), kept as far as it stayed finite."""

    steps: int
    gate: float
    target: Point
    curvature: Point
    reference: Trajectory


class Report(Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    exercise: str
    passed: bool
    score: float
    max_score: int = MAX_SCORE
    seed: int
    source: str
    source_sha256: str | None
    form: str | None = None
    convention: Convention | None = None
    isolation: Isolation | None = None  # none when no code was run
    feedback: Level = "full"
    config: str | None = None
    problem: Fault | None = None  # what stopped grading early
    tiers: list[TierResult]
    lead_check: str | None = None
    diagnosis: list[Mistake] = []
    localisation: str | None = None
    behaviour: str | None = None  # the same for failing submissions that behave alike
    counterexample: Counterexample | None = None
    remarks: list[Remark] = []
    experiment: Experiment | None = None
    output: str = ""
    notes: list[str] = []

    @property
    def failures(self) -> list[CheckResult]:
        return [check for tier in self.tiers for check in tier.checks if check.status == "failed"]

    @property
    def lead(self) -> CheckResult | None:
        """The one failure to show first."""
        return next((check for check in self.failures if check.id == self.lead_check), None)

    @property
    def verdict(self) -> str:
        if self.passed:
            return "Passed"
        if self.problem and self.problem.kind == "unfinished":
            return "Not implemented yet"
        return "Not passed" if self.problem or self.failures else "Partial run"

    def for_learner(self) -> "Report":
        """Only what the feedback level allows. Renderers get this, so none of them can show more."""
        if self.feedback == "full":
            return self

        def trimmed(check: CheckResult) -> CheckResult:
            if self.feedback == "hints" or check.status != "failed":
                return replace(check, evidence=None)
            return CheckResult(check.id, check.title, check.status, "This check failed.")

        tiers = [replace(tier, checks=[trimmed(check) for check in tier.checks]) for tier in self.tiers]
        report = replace(self, tiers=tiers, counterexample=None, localisation=None)
        if self.feedback == "hints":
            return report
        return replace(
            report, diagnosis=[], remarks=[], experiment=None, output="", convention=None, behaviour=None
        )
