"""Source files as learners might write them, right or with chosen mistakes.

They share no code with the catalogue, so they measure diagnosis on files that it has not seen.
"""

from textwrap import indent

STYLES = [
    {
        "m": "b1 * m + (1 - b1) * g",
        "v": "b2 * v + (1 - b2) * g**2",
        "c1": "1 - b1**t",
        "c2": "1 - b2**t",
        "denominator": "torch.sqrt(u) + eps",
        "decayed": "w - lr * wd * w",
    },
    {
        "m": "torch.lerp(m, g, 1 - b1)",
        "v": "torch.addcmul(v * b2, g, g, value=1 - b2)",
        "c1": "1 - math.pow(b1, t)",
        "c2": "1 - math.pow(b2, t)",
        "denominator": "u.pow(0.5).add(eps)",
        "decayed": "w.mul(1 - wd * lr)",
    },
    {
        "m": "m + (g - m) * (1 - b1)",
        "v": "v + (g.square() - v) * (1 - b2)",
        "c1": "1 - torch.tensor(b1) ** t",
        "c2": "1 - torch.tensor(b2) ** t",
        "denominator": "eps + u**0.5",
        "decayed": "w * torch.tensor(1 - lr * wd)",
    },
]
PLAIN = {"first": "pass", "g": "g", "t": "t", "sign": "-", "kept": "m, v", "last": "pass"}

MATHS = {
    "coupled_decay": {"g": "g.add(w, alpha=wd)", "decayed": "w"},
    "decay_applied_twice": {"g": "w * wd + g"},
    "unscaled_decay": {"decayed": "w - wd * w"},
    "no_decay": {"decayed": "w"},
    "decay_wrong_sign": {"decayed": "w + lr * wd * w"},
    "decay_uses_corrected_lr": {"decayed": "w - rate * wd * w"},
    "no_bias_correction": {"c1": "1.0", "c2": "1.0"},
    "first_moment_uncorrected": {"c1": "1.0"},
    "second_moment_uncorrected": {"c2": "1.0"},
    "correction_ignores_step": {"c1": "1 - b1", "c2": "1 - b2"},
    "corrections_swapped": {"c1": "1 - pow(b2, t)", "c2": "1 - pow(b1, t)"},
    "correction_outside_sqrt": {"c2": "(1 - b2**t) * (1 - b2**t)"},
    "step_off_by_one": {"t": "1 + t"},
    "step_capped": {"t": "t if t < 1000 else 1000"},
    "eps_inside_sqrt": {"denominator": "torch.sqrt(eps + u)"},
    "eps_missing": {"denominator": "u**0.5"},
    "eps_as_floor": {"denominator": "torch.clamp_min(torch.sqrt(u), eps)"},
    "eps_hard_coded": {"denominator": "0.00000001 + u**0.5"},
    "eps_stored_in_second_moment": {"v": "eps + v * b2 + g * g * (1 - b2)"},
    "no_square_root": {"denominator": "eps + u"},
    "gradient_ascent": {"sign": "+"},
    "betas_swapped": {"first": "b2, b1 = b1, b2"},
    "first_moment_is_a_sum": {"m": "g + m * b1"},
    "second_moment_is_a_sum": {"v": "g.pow(2) + v * b2"},
    "first_moment_weights_swapped": {"m": "torch.lerp(m, g, b1)"},
    "second_moment_uses_beta1": {"v": "torch.lerp(g * g, v, b1)"},
    "gradient_not_squared": {"v": "torch.lerp(g, v, b2)"},
    "moments_forgotten": {"first": "m, v = torch.zeros_like(m), torch.zeros_like(v)"},
    "corrected_moments_kept": {"kept": "m / c1, v / c2"},
    "gradient_clipped": {"g": "torch.clip(g, -1.0, 1.0)"},
    "gradient_norm_clipped": {"g": "g / torch.linalg.vector_norm(g).clamp_min(1.0)"},
    "eps_inside_sqrt_and_stored": {"v": "(b2 * v + (1 - b2) * g * g).add(eps)", "denominator": "u.sqrt()"},
    "second_moment_weights_swapped": {"v": "torch.lerp(v, g * g, b2)"},
    "second_moment_forgotten": {"v": "g * g * (1 - b2)"},
    "second_correction_uses_beta1": {"c2": "1 - b1**t"},
    "correction_brackets_misplaced": {"c1": "max((1 - b1) ** t, 1e-300)", "c2": "max((1 - b2) ** t, 1e-300)"},
    "lr_missing_from_step": {"sign": "- 1 / (lr or 1) *"},
    "betas_hard_coded": {"first": "b1, b2 = 0.9, 0.999"},
    "no_decay_on_vectors": {"first": "wd = wd if w.dim() >= 2 else 0.0"},
}
CONTRACT = {
    "folded_eps": {"folded": True},
    "decay_after_update": {"after": True},
    "modifies_inputs": {"last": "moment.data.copy_(m)"},
    "autograd_cut": {"decorator": "@torch.no_grad()"},
    "gradient_detached": {"first": "g = g.data"},
    "parameter_detached": {"first": "w = w.data"},
    "moments_detached": {"kept": "m.data, v.data"},
    "forces_grad_mode": {"decorator": "@torch.enable_grad()"},
    "results_squeezed": {"last": "w = torch.squeeze(w)"},
    "wrong_result_dtype": {"last": "w = w.to(torch.float32)"},
    "computed_in_float32": {"first": "g = g.float().to(g.dtype)"},
    "moved_to_cpu": {"last": "w = w.to('cpu')"},
    "returns_a_list": {"result": "[w, m, v]"},
    "moments_returned_swapped": {"result": "w, v, m"},
    "wrong_default_weight_decay": {"default": "0"},
}
PROTOCOL = {
    "lr_not_read_from_group": {"lr": "self.rate"},
    "lr_read_once": {"lr": "self.state[p].setdefault('lr', group['lr'])"},
    "group_weight_decay_ignored": {"wd": "self.decay"},
    "crashes_without_gradient": {"guard": "pass"},
    "missing_gradient_taken_as_zero": {"guard": "p.grad = torch.zeros_like(p) if p.grad is None else p.grad"},
    "stops_at_missing_gradient": {"guard": "if p.grad is None: break"},
    "state_not_saved": {"moments": "self.state[id(p)]", "counter": "self.state[id(p)]"},
    "refuses_zero_decay": {"validation": "assert weight_decay > 0"},
    "returns_inside_loop": {"end": "return loss"},
    "first_group_only": {"groups": "[self.param_groups[0]]"},
    "last_group_only": {"groups": "[self.param_groups[-1]]"},
    "moments_shared": {"moments": "self.state['all']"},
    "step_advanced_per_parameter": {"counter": "self.state['all']"},
    "step_outside_state": {"counter": "self.counts.setdefault(id(p), {})"},
    "gradient_overwritten": {"end": "p.grad.zero_()"},
    "one_dtype_only": {"zeros": "torch.zeros(p.shape)", "m": "m.lerp_(g, 1 - b1)"},
}
MISTAKES = MATHS | CONTRACT | PROTOCOL

_UPDATE = """\
{first}
t = {t}
g = {g}
m = {m}
v = {v}
c1, c2 = {c1}, {c2}
rate = lr * c2**0.5 / c1
u = {u}
move = {numerator} / ({denominator})
{apply}
m, v = {kept}
{last}"""

_FUNCTION = """\
import math
import torch


{decorator}
def adamw_step(w, g, moment, v, t, lr=0.001, betas=(0.9, 0.999), eps=1e-8, weight_decay={default}):
    (b1, b2), wd, m = betas, weight_decay, moment
{update}
    return {result}
"""

_OPTIMIZER = """\
import math
import torch


class AdamW(torch.optim.Optimizer):
    def __init__(self, params, lr=0.001, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        {validation}
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))
        self.rate, self.decay, self.counts = lr, weight_decay, dict()

    def step(self, closure=None):
        loss = closure() if closure is not None else None
        for group in {groups}:
            for p in group["params"]:
                {guard}
                lr, wd, eps, (b1, b2) = {lr}, {wd}, group["eps"], group["betas"]
                state, counter, w, g = {moments}, {counter}, p.data, p.grad.data
                t = counter["t"] = counter.get("t", 0) + 1
                m, v = state.get("avg", {zeros}), state.get("sq", {zeros})
{update}
                state["avg"], state["sq"] = m, v
                p.data.copy_(w)
                {end}
        return loss
"""


def can_combine(first, second):
    return not MISTAKES[first].keys() & MISTAKES[second].keys()


def _slots(mistakes, style, changes):
    slots = PLAIN | STYLES[style]
    for mistake in mistakes:
        slots |= MISTAKES[mistake]
    slots |= changes
    decay, step = f"w = {slots['decayed']}", f"w = w {slots['sign']} move"
    slots["apply"] = f"{step}\n{decay}" if slots.get("after") else f"{decay}\n{step}"
    slots["u"], slots["numerator"] = ("v", "rate * m") if slots.get("folded") else ("v / c2", "lr * (m / c1)")
    return slots


def function(*mistakes, style=0, **changes):
    slots = {"decorator": "", "default": "0.01", "result": "w, m, v"} | _slots(mistakes, style, changes)
    return _FUNCTION.format(update=indent(_UPDATE.format(**slots), " " * 4), **slots)


def optimizer(*mistakes, style=0, **changes):
    slots = {
        "validation": "if min(lr, eps, weight_decay, *betas) < 0 or max(betas) >= 1: raise ValueError('bad')",
        "groups": "self.param_groups",
        "guard": "if p.grad is None: continue",
        "lr": "group['lr']",
        "wd": "group['weight_decay']",
        "moments": "self.state[p]",
        "counter": "self.state[p]",
        "zeros": "torch.zeros_like(p)",
        "end": "pass",
    } | _slots(mistakes, style, changes)
    return _OPTIMIZER.format(update=indent(_UPDATE.format(**slots), " " * 16), **slots)


CONVENTIONS = {
    "pytorch": {},
    "folded_eps": {"folded": True},
    "decay_after_update": {"after": True},
    "folded_eps+decay_after_update": {"folded": True, "after": True},
}
