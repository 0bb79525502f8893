import numpy as np
import torch

from grader.grading.exercise import check
from grader.grading.learner import Array, Learner

from .exercise import FIRST_STEP, MANY_STEPS


def expect_pytorch(learner: Learner, steps: int, **settings: float) -> None:
    start, *gradients = learner.rng.uniform(-2, 2, (steps + 1, 4))
    p, expected = torch.nn.Parameter(torch.tensor(start)), []
    optimizer = torch.optim.SGD([p], nesterov=True, **settings)
    for gradient in gradients:
        p.grad = torch.tensor(gradient)
        optimizer.step()
        expected.append(p.tolist())
    actual = learner.ask("train", Array, start=start, gradients=gradients, **settings)
    learner.expect_close("The parameter", actual, np.array(expected), 1e-5, {"g": gradients, **settings})


@check(FIRST_STEP)
def first_update(learner: Learner) -> None:
    """The first update matches torch.optim.SGD.

    It already looks ahead, so it is longer than a plain gradient step.
    """
    expect_pytorch(learner, steps=1, lr=0.1, momentum=0.9)


@check(MANY_STEPS)
def many_updates(learner: Learner) -> None:
    """Twenty updates match torch.optim.SGD.

    Return the new velocity: the next step starts from it.
    """
    expect_pytorch(learner, steps=20, lr=0.05, momentum=0.6)
