"""An exercise with the instructor's choices applied: which checks count, and for how much."""

import runpy
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.errors import UsageError
from grader.grading.catalogue import Mutant, read_catalogue
from grader.grading.config import Config, read_config
from grader.grading.exercise import Check, Exercise
from grader.grading.report import MAX_SCORE
from grader.isolation.loading import import_part
from grader.options import DEFAULT_EXERCISE, PACKAGE, Options

DEFAULT_CONFIG = Path("grader.toml")


class Rubric:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.folder = options.exercise.resolve()
        if not (self.folder / "exercise.py").is_file():
            raise UsageError(f"{options.exercise} is not an exercise: it has no exercise.py")
        self.exercise: Exercise = import_part(self.folder, "exercise").EXERCISE
        self.config_path = options.config or (DEFAULT_CONFIG if DEFAULT_CONFIG.is_file() else None)
        self.config = read_config(self.config_path) if self.config_path else Config()
        self.form = options.form or self.config.form
        self.all_checks = self._collect_checks()
        self._validate()
        self.points = self._points()

    def checks(self, form: str | None) -> list[Check]:
        """In running order: gates, the tiers, and last the remarks, where a crash costs nothing."""
        form = form or self.form or self.exercise.forms[0]
        checks = [
            replace(check, remark_in=None)
            if check.remark_in != form or check.id in self.config.require
            else check
            for check in self.all_checks
            if check.form in (None, form) and check.id not in self.config.skip
        ]
        order = self.exercise.tiers.index
        return sorted(checks, key=lambda check: (not check.gate, bool(check.remark_in), order(check.tier)))

    def is_selected(self, check: Check) -> bool:
        return not self.options.tiers or check.tier.id in self.options.tiers

    def conventions(self, form: str) -> list[str]:
        """The accepted ones. A form with one right answer has a single nameless convention."""
        names = self.exercise.conventions.get(form, ())
        return [name for name in names if name in (self.config.conventions or names)] or [""]

    @cached_property
    def catalogue(self) -> list[Mutant]:
        if self.options.mutants:
            folders = [self.options.mutants]
        elif self.folder == DEFAULT_EXERCISE:
            # A wheel carries the catalogue inside the exercise, and a checkout beside the package.
            packaged = self.folder / "mutants"
            folders = [packaged if packaged.is_dir() else PACKAGE.parent / "mutants", Path("mutants")]
        else:
            folders = [self.folder / "mutants"]
        return read_catalogue(folders, self.exercise, self.config.limits)

    def _collect_checks(self) -> list[Check]:
        own = [*self.folder.glob("checks.py"), *sorted(self.folder.glob("checks/[!_]*.py"))]
        parts = [".".join(file.relative_to(self.folder).with_suffix("").parts) for file in own]
        namespaces = [vars(import_part(self.folder, part)) for part in parts]
        if extra := self.options.checks:
            for file in sorted(extra.glob("*.py")) if extra.is_dir() else [extra]:
                try:
                    namespaces.append(runpy.run_path(str(file)))
                except Exception as error:
                    raise UsageError(f"cannot load the checks in {file}: {error!r}") from None
        checks: dict[str, Check] = {}
        for found in (value for names in namespaces for value in names.values() if isinstance(value, Check)):
            if checks.setdefault(found.id, found) is not found:
                raise UsageError(f"two checks are called {found.id}")
        return list(checks.values())

    def _validate(self) -> None:
        exercise, config = self.exercise, self.config
        tiers = [tier.id for tier in exercise.tiers]
        conventions = [name for names in exercise.conventions.values() for name in names]
        _all_known("form", filter(None, [self.form]), exercise.forms)
        _all_known("tier", self.options.tiers, tiers)
        _all_known("key in [weights]", map(str.upper, config.weights), [tier.upper() for tier in tiers])
        _all_known("convention", config.conventions or (), conventions)
        _all_known("remark in `require`", config.require, [c.id for c in self.all_checks if c.remark_in])
        _all_known("check in `skip`", config.skip, [check.id for check in self.all_checks])
        if not 0 <= self.options.seed < 2**63:
            raise UsageError("the seed must be a whole number from 0 to 2^63 - 1")
        if config.conventions == []:
            raise UsageError("`conventions` must name at least one convention")
        if self.options.mutants and not self.options.mutants.is_dir():
            raise UsageError(f"{self.options.mutants} is not a folder")

    def _points(self) -> dict[str, float]:
        weights = {
            tier.id: self.config.weights.get(tier.id.lower(), tier.weight) for tier in self.exercise.tiers
        }
        if not (total := sum(weights.values())):
            raise UsageError("at least one weight must be above zero")
        return {tier: MAX_SCORE * weight / total for tier, weight in weights.items()}


def _all_known(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f"unknown {what}: '{name}'. Choose from: {', '.join(known)}")
