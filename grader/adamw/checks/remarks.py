"""Good manners for an optimizer. They cost no points unless the configuration requires them."""

from typing import Any

from msgspec import Struct

from grader.adamw.runs import INTERFACE, LOUD_EPS, ordinary_run, train
from grader.adamw.training import expect_as_if_alone
from grader.grading.exercise import check
from grader.grading.learner import Learner

remark = check(INTERFACE, form="optimizer", remark_in="optimizer")


class ClosureUse(Struct):
    taken: bool
    grad_modes: list[bool]
    returned: bool


def _accepted(learner: Learner, changes: list[dict[str, Any]]) -> list[bool]:
    return learner.ask("accepts", list[bool], candidates=[LOUD_EPS.keywords() | change for change in changes])


@remark
def validates_settings(learner: Learner) -> None:
    """Bad settings raise ValueError.

    A negative rate or a beta of 1 otherwise shows up much later, as a loss that climbs or turns NaN.
    """
    bad: list[dict[str, Any]] = [{name: -1e-3} for name in ("lr", "eps", "weight_decay")]
    bad += [{"betas": pair} for beta in (-0.1, 1.0, 1.5) for pair in ((beta, 0.9), (0.9, beta))]
    for change, accepted in zip(bad, _accepted(learner, bad), strict=False):
        ((name, value),) = change.items()
        learner.expect(not accepted, f"The constructor accepts {name}={value}")


@remark
def accepts_zero_settings(learner: Learner) -> None:
    """lr=0, eps=0 and a beta of 0 are accepted.

    PyTorch allows them: a warm-up starts from lr=0, and beta1=0 turns the momentum off.
    """
    for name in ("lr", "eps", "beta1", "beta2"):
        learner.case = f"with {name}=0"
        train(learner, ordinary_run(learner, steps=1, settings=LOUD_EPS._replace(**{name: 0.0})))


@remark
def closure(learner: Learner) -> None:
    """step(closure) calls the closure once, with grad enabled, and returns its loss.

    Training frameworks pass the forward and backward pass to step() as a closure.
    """
    use = learner.ask("closure_use", ClosureUse, settings=LOUD_EPS.keywords())
    learner.expect(use.taken, "step() takes no closure")
    learner.expect(len(use.grad_modes) == 1, f"step() calls its closure {len(use.grad_modes)} times")
    learner.expect(use.grad_modes[0], "The closure runs with grad disabled")
    learner.expect(use.returned, "step() does not return the closure's loss, and None without one")


@remark
def group_betas_and_eps(learner: Learner) -> None:
    """A group's own betas and eps are honoured.

    Any setting can differ between groups, and one-cycle schedulers change the betas as well.
    """
    learner.case = "when a group has its own betas and eps"
    expect_as_if_alone(
        learner, [ordinary_run(learner, steps=3)] * 2, [{}, {"betas": (0.5, 0.75), "eps": 0.5}]
    )


@remark
def argument_names(learner: Learner) -> None:
    """The settings are called lr, betas, eps and weight_decay.

    With PyTorch's names, your class can replace torch.optim.AdamW in existing code.
    """
    usual = LOUD_EPS.keywords()
    others = [name for name in learner.ask("spelled", dict[str, Any], settings=usual) if name not in usual]
    learner.expect(not others, f"The constructor uses other names: {', '.join(others)}")


@remark
def updates_in_place(learner: Learner) -> None:
    """Parameters are updated in place.

    `p.data = ...` swaps the storage, so views of the parameter, such as flat buffers, keep the old values.
    """
    kept = learner.ask("keeps_storage", bool, settings=LOUD_EPS.keywords())
    learner.expect(kept, "step() rebinds p.data to a new tensor")


@remark
def added_groups(learner: Learner) -> None:
    """A group added with add_param_group() trains.

    Fine-tuning unfreezes layers that way, so make a parameter's state when step() first meets it.
    """
    learner.case = "after add_param_group()"
    trains = learner.ask("trains_added_group", bool, settings=LOUD_EPS.keywords())
    learner.expect(trains, "A new parameter is not trained")
