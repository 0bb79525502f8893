"""The update as named steps, for mutants to override."""

from typing import Any

from torch import Tensor


class Reference:
    def velocity(self, velocity: Tensor, g: Tensor, momentum: float) -> Tensor:
        return momentum * velocity + g

    def direction(self, velocity: Tensor, g: Tensor, momentum: float) -> Tensor:
        return g + momentum * velocity

    @classmethod
    def submission(cls) -> dict[str, Any]:
        def nesterov_step(p: Tensor, g: Tensor, velocity: Tensor, lr: float, momentum: float) -> Any:
            velocity = cls().velocity(velocity, g, momentum)
            return p - lr * cls().direction(velocity, g, momentum), velocity

        return {"nesterov_step": nesterov_step}


FORMS = {"function": Reference}
