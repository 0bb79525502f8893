"""The result record. Every output format is rendered from this and from nothing else."""

from collections import Counter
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
    def tally(self) -> str:
        counts = Counter(check.status for check in self.checks)
        words: dict[Status, str] = {
            "passed": "passed",
            "failed": "failed",
            "not_run": "could not run",
            "skipped": "skipped",
        }
        return ", ".join(f"{counts[status]} {word}" for status, word in words.items() if status in counts)


class Mistake(Struct):
    id: str
    title: str
    hint: str
    tied_with: list[str] = []  # other mistakes that explain the same behaviour equally well

    def __str__(self) -> str:
        tie = f" (Tied with {', '.join(self.tied_with)}.)" if self.tied_with else ""
        return f"{self.title} [{self.id}] {self.hint}{tie}"


class Remark(Struct):
    id: str
    message: str
    why: str


class Convention(Struct):
    id: str
    description: str
    accepted: bool = True

    def __str__(self) -> str:
        return f"{self.id}: {self.description}." + (
            "" if self.accepted else " This course does not accept it."
        )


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

    @property
    def outcome(self) -> str:
        reached = len(self.losses) - 1
        ending = f"in {reached} steps" if reached == self.steps else f"and stopped after step {reached}"
        return f"From {self.losses[0]:.4g} to {self.losses[-1]:.3g} {ending}"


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

    @property
    def unexplained(self) -> str:
        """What to say when diagnosis ran and found no name, or names for only a part."""
        if self.behaviour and not self.diagnosis:
            return f"This matches no known mistake. {self.localisation or ''}".strip()
        return f"Something else matches no known mistake. {self.localisation}" if self.localisation else ""

    @property
    def footer(self) -> str:
        confined = ("confined" if self.isolation.confined else "not confined") if self.isolation else None
        return " · ".join(filter(None, [f"Seed {self.seed}", self.config, confined]))

    def explain(self, check: CheckResult) -> str:
        """A check's details, after the diagnosis if this is the failure to fix first."""
        return "\n".join([*(map(str, self.diagnosis) if check.id == self.lead_check else ()), check.details])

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
