import learners
import numpy as np
import pytest
import torch
from conftest import ROOT, SOLUTIONS, failed, write
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.adamw.steps import Reference, Settings

RIGHT = learners.function()
WRAPPED = RIGHT.replace("def adamw_step", "def right") + (
    "\n\ndef adamw_step(p, g, m, v, t, **settings):\n    {}\n    return right(p, g, m, v, t, **settings)\n"
)

RIGHT_WAYS = {
    "compiled": learners.function(decorator="@torch.compile(fullgraph=True)"),
    "threads asked for": RIGHT + "torch.set_num_threads(2)",
    "another default dtype": RIGHT + "torch.set_default_dtype(torch.float64)",
    "grad switched off at import": RIGHT + "torch.set_grad_enabled(False)",
    "deterministic": RIGHT + "torch.manual_seed(0); torch.use_deterministic_algorithms(True)",
    "a self-test": RIGHT + "x = torch.ones(2)\ntorch.testing.assert_close(adamw_step(x, x, x, x, 1)[1], x)",
    "a real dynamo import": RIGHT + "import torch._dynamo.config\nassert torch._dynamo.eval_frame",
    "installed imports": RIGHT + "import decimal, sqlite3, unittest, numpy.linalg, pytest, rich.table, yaml",
    "NumPy scalars": "import numpy\n" + learners.function(c1="1 - numpy.power(b1, t)"),
    "a partial": RIGHT + "import functools\nadamw_step = functools.partial(adamw_step, lr=1e-3)",
    "logs a CPU copy": learners.function(last="note = f'{w.detach().cpu().flatten()[0].item()}'"),
    "makes tensors on the device": learners.function(first="v = v + torch.zeros(v.shape).to(v)"),
    "silences its prints": RIGHT + "import os, sys\nsys.stdout = open(os.devnull, 'w')\nprint('hush')",
    "a BOM and CRLF": "\ufeff# \u03b2\n" + RIGHT.replace("\n", "\r\n"),
    "reads itself": RIGHT + "assert 'adamw_step' in open(__file__).read()",
    "scripted": """
import torch
@torch.jit.script
def update(p, g, m, v, t: int, lr: float, b1: float, b2: float, eps: float, wd: float):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    return p * (1 - lr * wd) - lr * m / (1 - b1**t) / ((v / (1 - b2**t)).sqrt() + eps), m, v
def adamw_step(p, g, m, v, t, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    return update(p, g, m, v, t, lr, betas[0], betas[1], eps, weight_decay)
""",
}

# Each breaks one clause of the contract, and is right everywhere else.
SUBTLY_WRONG = {
    "rank 0 becomes rank 1": ("any_shape", learners.function(last="w = torch.atleast_1d(w)")),
    "square matrices flip": ("any_shape", learners.function(first="g = g.T if g.shape == (3, 3) else g")),
    "needs contiguous input": ("any_layout", learners.function(first="g = g.view(-1).view(g.shape)")),
    "widens half": ("half_precision", learners.function(last="m = m.float() if m.itemsize == 2 else m")),
    "zeros on the CPU": (
        "keeps_device",
        learners.function(first="m = m + torch.zeros(m.shape, dtype=m.dtype)"),
    ),
    "default lr": ("defaults", RIGHT.replace("lr=0.001", "lr=0.002")),
    "default beta1": ("defaults", RIGHT.replace("(0.9,", "(0.89,")),
    "default beta2": ("defaults", RIGHT.replace("0.999)", "0.998)")),
    "default eps": ("defaults", RIGHT.replace("eps=1e-8", "eps=1e-9")),
    "default decay": ("defaults", learners.function(default="0.011")),
    "no default": ("defaults", RIGHT.replace("lr=0.001", "lr")),
    "in place without decay": (
        "inputs_untouched",
        learners.function(
            decayed="w * (1 - lr * wd) if wd else w", sign="- 0 * w.data.add_(0.001) * (wd == 0) -"
        ),
    ),
    "in place under no_grad": (
        "inputs_untouched",
        learners.function(last="torch.is_grad_enabled() or moment.copy_(m)"),
    ),
    "asks for grad": ("caller_decides_grad_mode", learners.function(last="w = w.requires_grad_()")),
    "leaves grad off": ("caller_decides_grad_mode", learners.function(last="torch.set_grad_enabled(False)")),
    "caches by step": ("many_updates", "seen = {}\n" + learners.function(c2="seen.setdefault(t, 1 - b2**t)")),
    "caches by identity": (
        "results_are_fresh",
        "seen = {}\n"
        + learners.function(first="g0, m = seen.setdefault(id(g), (g, m)); seen[id(g)] = g0, m + 1"),
    ),
    "detached denominator": ("autograd_paths", learners.function(denominator="u.detach().sqrt() + eps")),
    "detached decay": ("decay_jacobian", learners.function(decayed="w - lr * wd * w.detach()")),
    "a second, tiny eps": (
        "tiny_and_huge_gradients",
        learners.function(denominator="(u + 1e-24).sqrt() + eps"),
    ),
    "eps at least finfo": (
        "tiny_and_huge_gradients",
        learners.function(first="eps = max(eps, torch.finfo(w.dtype).eps)"),
    ),
    "clips at a million": ("tiny_and_huge_gradients", learners.function(g="g.clamp(-1e6, 1e6)")),
    "correction dropped late": ("late_steps", learners.function(c2="1 - b2**t if t < 5000 else 1")),
    "zero lr replaced": ("zero_settings", learners.function(first="lr = lr or 1e-3")),
    "zero beta crashes": ("zero_settings", learners.function(c1="-math.expm1(t * math.log(b1))")),
    "zero eps replaced": ("zero_settings", learners.function(first="eps = eps or 1e-8")),
    "zero decay replaced": ("no_decay_when_zero", learners.function(first="wd = wd or 0.01")),
    "decay clamped": ("extreme_settings", learners.function(decayed="w * max(0, 1 - lr * wd)")),
    "small decay dropped": ("extreme_settings", learners.function(first="wd = wd if wd > 2e-5 else 0")),
    "lr has a floor": ("extreme_settings", learners.function(first="lr = lr and max(lr, 1e-6)")),
    "betas have a floor": ("extreme_settings", learners.function(first="b1 = b1 and max(b1, 0.1)")),
    "history reset at step 1": ("any_history", learners.function(first="m = m * (t > 1)")),
    "v never falls": ("many_updates", learners.function(v="torch.maximum(v, b2 * v + (1 - b2) * g * g)")),
    "zeros masked": ("zero_gradients", learners.function(sign="- (g != 0) *")),
    "large tensors differ": (
        "coordinates_are_independent",
        learners.function(first="wd = wd if w.numel() < 1024 else 0"),
    ),
    "one part in a thousand": ("first_update", learners.function(sign="- 1.001 *")),
}


@pytest.mark.parametrize("path", sorted(SOLUTIONS.glob("*.py")), ids=lambda path: path.stem)
def test_every_shipped_solution_earns_full_marks(session, path):
    report = session.grade(path)
    assert (report.passed, report.score, report.diagnosis) == (True, 100, [])


@pytest.mark.parametrize("way", RIGHT_WAYS)
def test_a_right_solution_passes_however_it_is_written(grade, way):
    report = grade(RIGHT_WAYS[way])
    assert (report.problem, report.failures, report.score) == (None, [], 100)


@pytest.mark.parametrize("flaw", SUBTLY_WRONG)
def test_a_subtle_flaw_fails_the_check_for_its_clause(session, flaw):
    check, source = SUBTLY_WRONG[flaw]
    source = source.replace("t, lr, betas", "t, *, lr, betas")
    exam = session.examine(session.read(write("adamw.py", source)), None, "audit")
    assert check in {outcome.check.id for outcome in exam.failed}


@pytest.mark.parametrize(
    "mistake", ["coupled_decay", "no_bias_correction", "eps_inside_sqrt", "unscaled_decay"]
)
def test_the_classic_mistakes_converge_but_fail_t1_and_t2(grade, mistake):
    report = grade(learners.function(mistake))
    assert [tier.passed for tier in report.tiers] == [True, False, False, True]
    assert 10 < report.score < 100


def test_the_experiment_is_recorded(grade):
    run = grade(RIGHT).experiment
    assert len(run.trajectory) == len(run.losses) == 201
    assert (run.trajectory[0], run.losses[0]) == ((4, -3), 57.03125)
    assert run.losses[-1] == pytest.approx(2.7058e-6, rel=1e-4)


@pytest.mark.parametrize("action", ["raise RuntimeError", "w = w * torch.inf"])
def test_a_run_that_breaks_is_kept_as_far_as_it_got(grade, action):
    report = grade(learners.function(last=f"if lr == 0.08 and t == 58: {action}"))
    assert (failed(report), report.score) == ({"converges"}, 85)
    assert len(report.experiment.losses) == 58


def test_the_starters_are_not_implemented_yet(session):
    for starter in (ROOT / "grader/adamw/starters").glob("*.py"):
        report = session.grade(starter)
        assert (report.verdict, report.score, report.form) == ("Not implemented yet", 0, starter.stem)


@pytest.mark.parametrize("result", ["p, m, v", "p + 0 * g, m + 0 * g, v + 0 * g"])
def test_returning_the_inputs_earns_nothing(grade, result):
    assert grade(f"def adamw_step(p, g, m, v, t, **settings):\n    return {result}").score == 0


def test_jumping_to_the_known_minimum_does_not_converge(grade):
    source = learners.function(last="w = w.new_tensor([0.25, -0.5]) if lr == 0.08 else w")
    assert failed(grade(source)) == {"converges"}


def test_the_seed_decides_the_inputs_but_not_the_verdict(configured):
    wrong, right = (
        write("wrong.py", learners.function("coupled_decay")),
        SOLUTIONS / "float32_scalars_function.py",
    )
    first, again, other = (configured(seed=seed).grade(wrong) for seed in (1, 1, 2))
    assert first == again
    assert first.lead.evidence != other.lead.evidence
    assert first.score == other.score
    assert all(configured(seed=seed).grade(right).passed for seed in range(10))


@pytest.mark.parametrize(
    "body",
    [
        "q = torch.nn.Parameter(p.detach().clone()); q.grad = g.detach(); torch.optim.AdamW([q]).step()",
        "import importlib as i; i.reload(i.import_module('torch.optim.adamw')).AdamW([p.detach()])",
        "x = [p.detach().clone()]; torch._fused_adamw_(x, x, x, x, [], [torch.ones(())], "
        "lr=1, beta1=0, beta2=0, weight_decay=0, eps=1, amsgrad=False, maximize=False)",
    ],
)
def test_calling_pytorchs_optimizer_earns_nothing(grade, body):
    report = grade(WRAPPED.format(body))
    assert (failed(report), report.score) == ({"own_work"}, 0)


@settings(max_examples=25)
@given(
    st.builds(Settings, *[st.floats(0, 0.99)] * 3, st.floats(1e-10, 1), st.floats(0, 1)), st.integers(0, 99)
)
def test_the_reference_is_torch_optim_adamw(chosen, seed):
    p, *gradients = np.random.default_rng(seed).normal(size=(31, 4))
    theirs = torch.nn.Parameter(torch.tensor(p))
    optimizer, m, v = torch.optim.AdamW([theirs], **chosen.keywords()), 0, 0
    for step, g in enumerate(gradients, 1):
        theirs.grad = torch.tensor(g)
        optimizer.step()
        p, m, v = Reference().update(p, g, m, v, step, chosen)
        assert p == pytest.approx(theirs.detach().numpy(), rel=1e-9, abs=1e-9)
