"""One-element examples for the learner to paste. Each is run on their code first, exactly as shown."""

import math
from collections.abc import Iterator
from typing import Any

from grader.adamw.runs import steps_of
from grader.adamw.steps import Settings
from grader.grading.learner import Learner
from grader.grading.report import Counterexample
from grader.isolation.sandbox import Faulted
from grader.text import one_line

_ROUND = Settings(lr=0.1, weight_decay=0.2)
_NO_DECAY = _ROUND._replace(weight_decay=0.0)
_UPDATES = {  # the parameter, its gradients, the settings; simplest first
    "first step": (2.0, [3.0], _ROUND),
    "small gradient": (1.0, [1e-4], _NO_DECAY),
    "large eps": (1.0, [1.0], _NO_DECAY._replace(eps=1.0)),
    "negative gradient": (1.0, [-2.0], _NO_DECAY),
    "second step": (2.0, [3.0, -1.0], _ROUND._replace(beta1=0.5, beta2=0.75)),
    "zero gradient": (2.0, [1.0, 0.0], _ROUND._replace(beta1=0.5, beta2=0.5)),
    "huge gradient": (1.0, [1000.0, 1.0], _NO_DECAY),
    "large eps, second step": (1.0, [1.0, 2.0], _NO_DECAY._replace(eps=1.0)),
}
_LATE_STEP = 1500
_ONE = "torch.tensor([{}], dtype=torch.float64)"

Example = tuple[str, list[str], float | str]  # its name, its lines, what it should print


def counterexamples(learner: Learner) -> Iterator[tuple[str, Counterexample]]:
    form = _FunctionExamples(learner) if learner.form == "function" else _OptimizerExamples(learner)
    found = list(_failing(learner, [*form.updates(), *form.protocol()]))
    yield from found or _failing(learner, [form.late()])  # in a class, this one is slow


def _failing(learner: Learner, examples: list[Example]) -> Iterator[tuple[str, Counterexample]]:
    for name, lines, expected in examples:
        code = "\n".join(["import torch", *lines])
        try:
            actual = one_line(learner.ask("last_printed", str, code=code), 80)
        except Faulted as faulted:
            if faulted.fault.kind != "exception":
                return
            actual = "an error"
        if not _agrees(actual, expected):
            yield (
                name,
                Counterexample(
                    code, str(expected if isinstance(expected, str) else round(expected, 6)), actual
                ),
            )


def _agrees(actual: str, expected: float | str) -> bool:
    try:
        return actual == expected or math.isclose(float(actual), float(expected), rel_tol=1e-4, abs_tol=1e-5)
    except ValueError:
        return False


def _written(keywords: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in keywords.items())


def _show(value: str) -> str:
    return f"print(round({value}.item(), 6))"


class _Examples:
    def __init__(self, learner: Learner) -> None:
        self.learner = learner

    def results(self, p: float, gradients: list[float], settings: Settings) -> tuple[float, float, float]:
        m = v = 0.0
        for step, g in enumerate(gradients, 1):
            p, m, v = steps_of(self.learner).update(p, g, m, v, step, settings)
        return p, m, v


class _FunctionExamples(_Examples):
    def _inputs(self, p: float, g: float, dtype: str = "float64") -> str:
        return f"p, g, m, v = torch.tensor([[{p}], [{g}], [0.0], [0.0]], dtype=torch.{dtype})"

    def _call(self, step: int = 1, settings: Settings = _ROUND, g: str = "g") -> str:
        return f"{self.learner.name}(p, {g}, m, v, {step}, {_written(settings.keywords())})"

    def updates(self) -> Iterator[Example]:
        for name, (p, gradients, settings) in _UPDATES.items():
            lines = [self._inputs(p, gradients[0]), f"p, m, v = {self._call(1, settings)}"]
            if len(gradients) == 2:
                lines.append(f"p, m, v = {self._call(2, settings, f'torch.full_like(g, {gradients[1]})')}")
            results = self.results(p, gradients, settings)
            for symbol, value in zip("pmv" if name == "first step" else "p", results, strict=False):
                yield f"{name}: {symbol}", [*lines, _show(symbol)], value

    def late(self) -> Example:
        expected = steps_of(self.learner).update(2.0, 3.0, 0.0, 0.0, _LATE_STEP, _ROUND)[0]
        return "late step", [self._inputs(2.0, 3.0), _show(f"{self._call(_LATE_STEP)}[0]")], expected

    def protocol(self) -> Iterator[Example]:
        inputs, call = self._inputs(2.0, 3.0), self._call()
        yield "tuple", [inputs, f"print(isinstance({call}, tuple))"], "True"
        yield "purity", [inputs, call, "print(torch.cat([p, g, m, v]).tolist())"], "[2.0, 3.0, 0.0, 0.0]"
        yield "shape", [inputs, f"print([x.ndim for x in {call}])"], "[1, 1, 1]"
        for dtype in ("float64", "float32"):
            yield dtype, [self._inputs(2.0, 3.0, dtype), f"print({call}[0].dtype)"], f"torch.{dtype}"
        tracked = [inputs, "g = g.clone().requires_grad_()", f"print([x.requires_grad for x in {call}])"]
        yield "autograd", tracked, "[True, True, True]"
        omitted = f"{self.learner.name}(p, g, m, v, 1, lr=0.1)[0]"
        yield "defaults", [inputs, _show(omitted)], self.results(2.0, [3.0], Settings(lr=0.1))[0]


class _OptimizerExamples(_Examples):
    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        keyword = learner.ask("params_keyword", str)
        self._params = f"{keyword}=" if keyword.isidentifier() else ""
        placeholders = {"lr": "lr", "betas": ("beta1", "beta2"), "eps": "eps", "weight_decay": "weight_decay"}
        spelled = learner.ask("spelled", dict[str, str | tuple[str, str]], settings=placeholders)
        self._spelled = {name: value for name, value in spelled.items() if name.isidentifier()}

    def _build(self, params: str, settings: Settings = _ROUND) -> str:
        values = settings._asdict()
        keywords = {
            name: values.get(field) if isinstance(field, str) else tuple(map(values.get, field))
            for name, field in self._spelled.items()
        }
        return f"optimizer = {self.learner.name}({self._params}{params}, {_written(keywords)})"

    def _parameter(self, name: str, value: float) -> str:
        return f"{name} = torch.nn.Parameter({_ONE.format(value)})"

    def _step(self, g: float) -> str:
        return f"p.grad = torch.full_like(p, {g}); optimizer.step()"

    def updates(self) -> Iterator[Example]:
        for name, (p, gradients, settings) in _UPDATES.items():
            lines = [
                self._parameter("p", p),
                self._build("[p]", settings),
                *map(self._step, gradients),
                _show("p"),
            ]
            yield name, lines, self.results(p, gradients, settings)[0]

    def late(self) -> Example:
        loop = f"for _ in range({_LATE_STEP}): {self._step(1.0)}"
        lines = [self._parameter("p", 0.0), self._build("[p]", _NO_DECAY), loop, "", _show("p")]
        return "late step", lines, self.results(0.0, [1.0] * _LATE_STEP, _NO_DECAY)[0]

    def protocol(self) -> Iterator[Example]:
        p, q, step, show = self._parameter("p", 2.0), self._parameter("q", 2.0), self._step(3.0), _show("p")
        alone, q_grad = self._build("[p]"), "q.grad = torch.full_like(q, -1.0)"
        once = self.results(2.0, [3.0], _ROUND)[0]
        yield "two parameters", [p, q, self._build("[q, p]"), q_grad, step, show], once
        yield (
            "two groups",
            [p, q, self._build('[{"params": [p]}, {"params": [q]}]'), q_grad, step, show],
            once,
        )
        yield "no gradient", [p, alone, "optimizer.step()", show], 2.0
        yield "late start", [p, q, self._build("[q, p]"), f"{q_grad}; optimizer.step()", step, show], once
        yield "gradient", [p, alone, step, "print(p.grad is not None and p.grad.tolist())"], "[3.0]"
        for name in ("lr", "weight_decay") if "weight_decay" in self._spelled else ("lr",):
            scheduled = self.results(2.0, [3.0], _ROUND._replace(**{name: 0.5}))[0]
            yield name, [p, alone, f'optimizer.param_groups[0]["{name}"] = 0.5', step, show], scheduled
        resume = ["saved = optimizer.state_dict()", alone, "optimizer.load_state_dict(saved)"]
        yield "resume", [p, alone, step, *resume, step, show], self.results(2.0, [3.0, 3.0], _ROUND)[0]
