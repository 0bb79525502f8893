"""T0 for the optimizer form: the protocol of torch.optim.Optimizer."""

from dataclasses import replace

import numpy as np

from grader.adamw.runs import INTERFACE, LOUD_EPS, expect_same, ordinary_run, train
from grader.adamw.training import expect_as_if_alone, train_together, without_gradient
from grader.grading.exercise import check
from grader.grading.learner import Learner


@check(INTERFACE, form="optimizer")
def trains_every_parameter(learner: Learner) -> None:
    """Every parameter trains, with moments and a step count of its own.

    Keep them all in self.state[p], and return only after both loops have finished.
    """
    learner.case = "with three parameters in one group"
    expect_as_if_alone(learner, [ordinary_run(learner, steps=3) for _ in range(3)])


@check(INTERFACE, form="optimizer")
def trains_every_group(learner: Learner) -> None:
    """Every parameter group trains.

    The loop over a group's parameters belongs inside the loop over self.param_groups.
    """
    learner.case = "with three groups"
    expect_as_if_alone(learner, [ordinary_run(learner, steps=3) for _ in range(3)], [{}, {}, {}])


def _expect_setting_read_from_group(learner: Learner, name: str, value: float) -> None:
    run = ordinary_run(learner, steps=3)
    wanted = replace(run, settings=LOUD_EPS._replace(**{name: value}))
    own = train(learner, wanted)
    learner.case = f"when a group has its own {name}"
    plain, trained = train(learner, run), train_together(learner, [run] * 3, groups=[{}, {name: value}, {}])
    for index, (each, alone) in enumerate([(run, plain), (wanted, own), (run, plain)]):
        expect_same(learner, each, trained.trace(index), alone)
    learner.case = f"when a scheduler sets group['{name}']"
    expect_same(learner, wanted, train_together(learner, [run], changes=[{name: value}] * 3).trace(0), own)


@check(INTERFACE, form="optimizer")
def reads_lr_from_group(learner: Learner) -> None:
    """The learning rate comes from group['lr'].

    Schedulers write to that key, so a copy made in __init__, or another key, leaves them without effect.
    """
    _expect_setting_read_from_group(learner, "lr", 0.25)


@check(INTERFACE, form="optimizer")
def reads_weight_decay_from_group(learner: Learner) -> None:
    """The decay comes from group['weight_decay'].

    Biases and norms are usually put in a group of their own, with less decay or none.
    """
    _expect_setting_read_from_group(learner, "weight_decay", 0.05)


@check(INTERFACE, form="optimizer")
def skips_missing_gradients(learner: Learner) -> None:
    """A parameter with no gradient is left alone.

    Frozen and unused parameters have p.grad set to None. Skip them with `continue`, decay included.
    """
    run = ordinary_run(learner, steps=3)
    complete = train_together(learner, [run, run])
    learner.case = "when its gradient is None"
    gaps = [0, 2]
    trained = train_together(learner, [without_gradient(run, gaps), run])
    parameters = trained.parameters[:, 0]
    before = run.before(parameters)[gaps]
    learner.expect_close("The parameter", parameters[gaps], before, run.tolerance(0 * before, before))
    learner.case = "when an earlier parameter's gradient is None"
    moved, moves = (np.abs(each.parameters[0, 1] - run.start).max() > 1e-6 for each in (trained, complete))
    learner.expect(moved or not moves, "A parameter is not updated")


@check(INTERFACE, form="optimizer")
def counts_steps_per_parameter(learner: Learner) -> None:
    """A parameter's step count advances only when that parameter is updated.

    One that joins late needs the bias correction of its own first step, so keep the count in self.state[p].
    """
    steady, late = ordinary_run(learner, steps=4), without_gradient(ordinary_run(learner, steps=4), [0, 2])
    train_together(learner, [steady, steady])
    learner.case = "when another parameter has had more gradients"
    expect_as_if_alone(learner, [steady, late])
    expect_as_if_alone(learner, [late, steady])


@check(INTERFACE, form="optimizer")
def gradients_untouched(learner: Learner) -> None:
    """step() leaves the gradients as they were.

    Logging, clipping and other optimizers read p.grad too. Do not use it as scratch space.
    """
    run = ordinary_run(learner, steps=2)
    after = train_together(learner, [run]).gradients[:, 0]
    learner.expect(np.allclose(after, run.gradients, rtol=1e-6, atol=0), "step() changed or removed p.grad")


@check(INTERFACE, form="optimizer")
def resumes_from_state_dict(learner: Learner) -> None:
    """Training resumes exactly from state_dict().

    A checkpoint holds self.state and self.param_groups, and nothing else. Keep the step count there too.
    """
    run = ordinary_run(learner, steps=4)
    own = train(learner, run)
    learner.case = "after load_state_dict() into a new optimizer"
    expect_same(learner, run, train_together(learner, [run], resume_after=2).trace(0), own)
    learner.case = "when a scheduler goes on after load_state_dict()"
    schedule = [{"lr": lr} for lr in (0.2, 0.2, 0.3, 0.05)]
    unbroken, resumed = (
        train_together(learner, [run], changes=schedule, resume_after=at) for at in (None, 2)
    )
    expect_same(learner, run, resumed.trace(0), unbroken.trace(0))
