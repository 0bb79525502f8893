"""In-place work on clones, returned as a named tuple."""

from collections import namedtuple

Update = namedtuple("Update", "parameter first_moment second_moment")


def adamw_step(p, g, m, v, t, *, lr=0.001, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    new = Update(p.clone(), m.clone(), v.clone())
    new.first_moment.mul_(betas[0]).add_(g, alpha=1 - betas[0])
    new.second_moment.mul_(betas[1]).add_(g.square(), alpha=1 - betas[1])
    if weight_decay:
        new.parameter.mul_(1 - lr * weight_decay)
    root = new.second_moment.div(1 - betas[1] ** t).sqrt()
    new.parameter.sub_(new.first_moment / (root + eps), alpha=lr / (1 - betas[0] ** t))
    return new
