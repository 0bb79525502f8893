"""AdamW as named steps (Loshchilov and Hutter, Algorithm 2, with PyTorch's parameters).

Only operators are used, so the judge runs these steps on NumPy arrays and mutants run them on tensors.
"""

from typing import Any, NamedTuple, TypeAlias

Values: TypeAlias = Any  # a tensor, an array or a number


class Settings(NamedTuple):
    lr: float = 1e-3
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8
    weight_decay: float = 0.01

    def keywords(self) -> dict[str, Any]:
        return {
            "lr": self.lr,
            "betas": (self.beta1, self.beta2),
            "eps": self.eps,
            "weight_decay": self.weight_decay,
        }

    @classmethod
    def from_keywords(cls, given: dict[str, Any]) -> "Settings":
        beta1, beta2 = given["betas"]
        return cls(given["lr"], beta1, beta2, given["eps"], given["weight_decay"])


class Reference:
    def step_number(self, step: Values) -> Values:
        return step

    def gradient(self, g: Values, p: Values, settings: Settings) -> Values:
        """What the moments see. Decay never reaches it."""
        return g

    def first_moment(self, m: Values, g: Values, settings: Settings) -> Values:
        return settings.beta1 * m + (1 - settings.beta1) * g

    def second_moment(self, v: Values, g: Values, settings: Settings) -> Values:
        return settings.beta2 * v + (1 - settings.beta2) * g * g

    def first_correction(self, step: Values, settings: Settings) -> Values:
        return 1 - settings.beta1**step

    def second_correction(self, step: Values, settings: Settings) -> Values:
        return 1 - settings.beta2**step

    def denominator(self, v_hat: Values, settings: Settings) -> Values:
        return v_hat**0.5 + settings.eps

    def adaptive_step(self, m: Values, v: Values, step: Values, settings: Settings) -> Values:
        m_hat = m / self.first_correction(step, settings)
        v_hat = v / self.second_correction(step, settings)
        return settings.lr * m_hat / self.denominator(v_hat, settings)

    def folded_step_size(self, step: Values, settings: Settings) -> Values:
        """The learning rate with both corrections folded in."""
        return (
            settings.lr
            * self.second_correction(step, settings) ** 0.5
            / self.first_correction(step, settings)
        )

    def decay(self, p: Values, step: Values, settings: Settings) -> Values:
        return (1 - settings.lr * settings.weight_decay) * p

    def combine(self, p: Values, move: Values, step: Values, settings: Settings) -> Values:
        return self.decay(p, step, settings) - move

    def kept(self, m: Values, v: Values, step: Values, settings: Settings) -> tuple[Values, Values]:
        """The moments that the next step starts from."""
        return m, v

    def update(
        self, p: Values, g: Values, m: Values, v: Values, step: Values, settings: Settings
    ) -> tuple[Values, Values, Values]:
        step = self.step_number(step)
        g = self.gradient(g, p, settings)
        m = self.first_moment(m, g, settings)
        v = self.second_moment(v, g, settings)
        p = self.combine(p, self.adaptive_step(m, v, step, settings), step, settings)
        return p, *self.kept(m, v, step, settings)


class FoldedEps(Reference):
    """The cheaper ordering in section 2 of Kingma and Ba."""

    def adaptive_step(self, m: Values, v: Values, step: Values, settings: Settings) -> Values:
        return self.folded_step_size(step, settings) * m / self.denominator(v, settings)


class DecayAfterUpdate(Reference):
    def combine(self, p: Values, move: Values, step: Values, settings: Settings) -> Values:
        return self.decay(p - move, step, settings)


class FoldedEpsAndDecayAfterUpdate(FoldedEps, DecayAfterUpdate):
    pass


CONVENTIONS: dict[str, type[Reference]] = {
    "pytorch": Reference,
    "folded_eps": FoldedEps,
    "decay_after_update": DecayAfterUpdate,
    "folded_eps+decay_after_update": FoldedEpsAndDecayAfterUpdate,
}
