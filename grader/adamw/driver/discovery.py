"""Find the learner's optimizer class, and how its constructor spells the settings."""

import inspect
import re
from typing import Any

import torch

from grader.isolation.faults import Rejected

SETTINGS = ("lr", "betas", "eps", "weight_decay")
_SPELLINGS = {  # in lower case, without underscores
    "params": "params|parameters|param|paramgroups|modelparams|modelparameters",
    "lr": r"lr|(learning|learn|l)rate|stepsize|alpha|a|eta|gamma|[\u03b1\u03b7\u03b3]",
    "betas": r"(beta|b|\u03b2)s?|betatuple",
    "beta1": r"(betas?|b|\u03b2)1",
    "beta2": r"(betas?|b|\u03b2)2",
    "eps": r"eps|epsilon|e|\u03b5",
    "weight_decay": r"(weight|w)?decay(rate|factor|coef+)?|wd|l2|lam|lamb|lambd|la?mb?da|lbd|\u03bb",
}


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def is_pytorchs(cls: type) -> bool:
    return cls.__module__.startswith("torch.optim") and cls is not torch.optim.Optimizer


def find_optimizer(namespace: dict[str, Any]) -> tuple[str, type] | None:
    """The class that a person would take for the AdamW, with the name it goes by."""
    classes = {name: value for name, value in namespace.items() if inspect.isclass(value)}
    ranks = {
        name: rank
        for name, cls in classes.items()
        if issubclass(cls, torch.optim.Optimizer) and (rank := _rank(name, cls))
    }
    for name, cls in classes.items():
        if not ranks and "adam" in _plain(name):
            raise Rejected(f"{name} must be a subclass of torch.optim.Optimizer.", cls)
    best = {classes[name]: name for name, rank in ranks.items() if rank == max(ranks.values())}
    # A base class shared by the real candidates is not one itself.
    leaves = [cls for cls in best if not any(other is not cls and issubclass(other, cls) for other in best)]
    if len(leaves) > 1:
        names = [best[cls] for cls in leaves]
        choice = f"Choose one by adding a last line such as `AdamW = {names[0]}`."
        raise Rejected(f"Any of these classes could be your AdamW: {', '.join(names)}. {choice}", leaves[0])
    return (best[leaves[0]], leaves[0]) if leaves else None


def _rank(name: str, cls: type) -> int:
    """Higher is likelier; 0 is no candidate. PyTorch's class, often imported for a self-test, comes last."""
    plain = _plain(name)
    if is_pytorchs(cls):
        return int("adam" in _plain(cls.__name__))
    if cls is torch.optim.Optimizer or (
        "adam" not in plain and re.search("sgd|rmsprop|adagrad|lion|muon", plain)
    ):
        return 0
    return 2 + sum([name == "AdamW", plain == "adamw", "adamw" in plain, "adam" in plain])


def spellings(cls: type) -> dict[str, str]:
    """The constructor's keyword for each setting, and for `params` unless that comes first."""
    arguments = list(inspect.signature(cls).parameters.values())
    named = [each for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    found: dict[str, str] = {}
    for setting, pattern in _SPELLINGS.items():
        matches = [each.name for each in named if re.fullmatch(pattern, _plain(each.name))]
        if matches:
            found[setting] = setting if setting in matches else max(matches, key=len)
    split_betas = {"beta1", "beta2"} <= found.keys() and found.get("betas") != "betas"
    for unused in ["betas"] if split_betas else ["beta1", "beta2"]:
        found.pop(unused, None)
    first = arguments[0].name if arguments and arguments[0].kind != arguments[0].KEYWORD_ONLY else None
    if found.get("params", first) == first:
        found.pop("params", None)

    usual = "Write it as AdamW(params, lr, betas, eps, weight_decay)."
    constructor = getattr(cls, "__init__", None)
    for setting in SETTINGS:
        if setting not in found and not (setting == "betas" and split_betas):
            if not any(each.kind == each.VAR_KEYWORD for each in arguments):
                raise Rejected(f"The constructor has no argument for {setting}. {usual}", constructor)
            found[setting] = setting
    for each in named:
        if each.default is each.empty and each.name not in (first, *found.values()):
            raise Rejected(
                f"The constructor needs '{each.name}', which is no AdamW setting. {usual}", constructor
            )
    return found
