"""Open a child under the rubric's rules, and load a submission into it."""

import os
from collections.abc import Iterable
from pathlib import Path

from grader.errors import UsageError
from grader.grading.learner import Learner
from grader.grading.rubric import Rubric
from grader.grading.submission import Submission
from grader.isolation.launch import Launcher
from grader.isolation.messages import Fault, Job, Limits, Loaded, Overrides
from grader.isolation.sandbox import Faulted, Sandbox


class Children:
    def __init__(self, launcher: Launcher, rubric: Rubric) -> None:
        self._launcher = launcher
        self._rubric = rubric

    def open(self, submission: Submission) -> Sandbox:
        if submission.is_steps:
            return self.open_with_reference(self._rubric.config.limits)
        return self._open(submission.folder or submission.path, self._rubric.config.limits, trusted=False)

    def open_with_reference(self, limits: Limits) -> Sandbox:
        return self._open(self._rubric.folder, limits, trusted=True)

    def load(self, sandbox: Sandbox, submission: Submission, form: str | None) -> Learner:
        if submission.is_steps:
            forms = sandbox.ask("overrides", Overrides, source=submission.source).forms
            return self.compose(sandbox, [submission], form or forms[0], None)
        exercise = self._rubric.exercise
        signs = {"stem": Path(exercise.filename).stem.lower(), "solution": exercise.recognise}
        loaded = sandbox.ask("load", Loaded, source=submission.source, form=form, **signs)
        if loaded.form not in ([form] if form else exercise.forms):
            raise Faulted(Fault("rejected", "The solution is not in a form that this exercise accepts."))
        return Learner(sandbox, loaded, self._rubric.options.seed)

    def compose(
        self, sandbox: Sandbox, mutants: Iterable[Submission], form: str, convention: str | None
    ) -> Learner:
        """The reference with these mistakes, which the sandbox has been shown already."""
        convention = convention or self._rubric.conventions(form)[0]
        paths = [mutant.source.path for mutant in mutants]
        loaded = sandbox.ask("compose", Loaded, paths=paths, form=form, convention=convention)
        return Learner(sandbox, loaded, self._rubric.options.seed, convention)

    def _open(self, readable: Path, limits: Limits, trusted: bool) -> Sandbox:
        options = self._rubric.options
        sandbox = Sandbox(
            self._launcher, Job(limits, os.fsencode(readable.resolve()), trusted, options.run_as)
        )
        if options.must_confine and not trusted and not sandbox.isolation.confined:
            sandbox.close()
            raise UsageError(
                "this machine cannot confine submissions (that takes Linux with Landlock and seccomp), so "
                "their code would run with all your rights. Pass --allow-unconfined to grade anyway."
            )
        return sandbox
