"""`grader explain`: one update, in numbers."""

from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from grader.adamw import parts
from grader.adamw.runs import Run, steps_of
from grader.adamw.steps import Reference, Settings
from grader.errors import UsageError
from grader.grading.learner import Learner


class Numbers(NamedTuple):
    p: float
    g: float
    m: float
    v: float
    step: int
    settings: Settings

    def validate(self) -> None:
        values = [self.p, self.g, self.m, self.v, self.step, *self.settings]
        if not all(abs(value) <= 1e15 for value in values):
            raise UsageError("every number must lie between -1e15 and 1e15")
        if (
            min(self.v, self.step - 1, *self.settings) < 0
            or max(self.settings.beta1, self.settings.beta2) >= 1
        ):
            raise UsageError(
                "the step counts from 1, each beta is in [0, 1), and v and the settings are not negative"
            )


def explain(numbers: Numbers, console: Console, learner: Learner | None = None) -> None:
    p, g, m, v = np.array(numbers[:4])
    step, settings = numbers.step, numbers.settings
    theirs = _observe(learner, numbers) if learner else {}
    steps = steps_of(learner) if learner else Reference()
    new_p, new_m, new_v = steps.update(p, g, m, v, step, settings)
    move, v_hat = (
        steps.adaptive_step(new_m, new_v, step, settings),
        new_v / steps.second_correction(step, settings),
    )
    usual = type(steps) is Reference
    rows = [
        (parts.FIRST_MOMENT, "b1*m + (1-b1)*g", new_m),
        (parts.SECOND_MOMENT, "b2*v + (1-b2)*g^2", new_v),
        ("corrected m^", "m / (1 - b1^t)", new_m / steps.first_correction(step, settings)),
        ("corrected v^", "v / (1 - b2^t)", v_hat),
        ("folded step size", "lr*sqrt(1-b2^t)/(1-b1^t)", steps.folded_step_size(step, settings)),
        ("root of v", "sqrt(v)", new_v**0.5),
        (
            parts.ADAPTIVE_STEP,
            "lr*m^ / (sqrt(v^) + eps)" if usual else f"under {learner and learner.convention}",
            move,
        ),
        (parts.DECAY, "lr*wd*p", p - move - new_p),
        (parts.NEW_PARAMETER, "p - decay - step", new_p),
    ]
    given = {"p": p, "g": g, "m": m, "v": v, "t": step} | dict(
        zip(("lr", "b1", "b2", "eps", "wd"), settings, strict=True)
    )
    console.print("One AdamW update", style="bold")
    console.print(", ".join(f"{name}={value:g}" for name, value in given.items()), end="\n\n")
    table = _table("", "formula", "value", *(["yours"] if learner else []))
    for name, formula, value in rows:
        yours = []
        if part := theirs.get(name):
            mark, colour = ("✗", "red") if part.wrong.any() else ("✓", "green")
            yours = [Text(f"{part.actual.item():.6g} {mark}", colour)]
        table.add_row(name.removeprefix("the "), formula, f"{value:.6g}", *yours)
    console.print(table)
    console.print("\nApart from eps, the adaptive step is also the folded step size times m / sqrt(v).")
    _compare_with_l2(numbers, console)


def _observe(learner: Learner, numbers: Numbers) -> dict[str, parts.Part]:
    p, g, m, v, step, settings = numbers
    if learner.form == "optimizer" and (m or v or step != 1):
        raise UsageError("an optimizer keeps its own history, so --m, --v and --step need the function form")
    return parts.observe_parts(
        learner,
        Run(np.array([p]), np.array([[g]]), settings, step=step, history=(np.array([m]), np.array([v]))),
    )


def _compare_with_l2(numbers: Numbers, console: Console) -> None:
    p, g, m, v = np.array(numbers[:4])
    step, settings, steps = numbers.step, numbers.settings, Reference()
    undecayed = settings._replace(weight_decay=0.0)
    coupled, _, _ = steps.update(p, g + settings.weight_decay * p, m, v, step, undecayed)
    adamw, _, _ = steps.update(p, g, m, v, step, settings)
    console.print("\nWhy the W", style="bold")
    console.print(
        f"Adam with L2 adds wd*p to the gradient, and gets {coupled:.6g} where AdamW gets {adamw:.6g}. "
        "Its decay is divided by the gradient's typical size, so the parameters with the largest gradients "
        "decay the least. Once v has settled, decay takes this much from p at each step:\n"
    )
    table = _table("typical gradient", "AdamW", "Adam with L2")
    for size in (max(abs(g), abs(settings.weight_decay * p)) or 1) * 10.0 ** np.arange(-1, 4):
        decay = p - steps.decay(p, step, settings)
        typical = np.hypot(size, settings.weight_decay * p)
        table.add_row(f"{size:g}", f"{decay:.4g}", f"{decay / (typical + settings.eps):.4g}")
    console.print(table)


def _table(*headings: str) -> Table:
    table = Table(box=None, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table
