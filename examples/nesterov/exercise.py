"""SGD with Nesterov momentum, as the engine sees it."""

from grader.grading.exercise import Exercise, Tier
from grader.grading.learner import Array, Learner

FIRST_STEP, MANY_STEPS = Tier("T0", "first step", 40), Tier("T1", "many steps", 60)


def probe(learner: Learner) -> Array:
    start, *gradients = learner.rng.uniform(0.5, 2, (4, 3))
    return learner.ask("train", Array, start=start, gradients=gradients, lr=0.1, momentum=0.7)


EXERCISE = Exercise("SGD with Nesterov momentum", "nesterov.py", (FIRST_STEP, MANY_STEPS), probe)
