import learners
import pytest
from conftest import SOLUTIONS, failed, named, write

RIGHT = learners.optimizer()
SIGNATURE = "params, lr=0.001, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):"
SGD = "import torch\nclass SGD(torch.optim.Optimizer):\n    pass\n"


def constructed_as(arguments, first_line="pass"):
    return RIGHT.replace(SIGNATURE, f"{arguments}):\n        {first_line}")


def remarks(report):
    return {remark.id for remark in report.remarks}


@pytest.mark.parametrize("convention", learners.CONVENTIONS)
def test_each_convention_passes_and_is_named(grade, convention):
    report = grade(learners.optimizer(style=2, **learners.CONVENTIONS[convention]))
    assert (report.score, report.form, report.convention.id, report.remarks) == (
        100,
        "optimizer",
        convention,
        [],
    )


def test_one_convention_must_explain_the_whole_run(grade):
    assert not grade(learners.optimizer(denominator="u**0.5 + (eps if t < 3 else eps / c2**0.5)")).passed


def test_the_configuration_narrows_the_conventions(configured):
    session = configured('conventions = ["pytorch"]')
    report = session.grade(write("adamw.py", learners.optimizer(folded=True)))
    assert (report.passed, report.convention.accepted, named(report)) == (False, False, {"folded_eps"})
    assert session.grade(write("adamw.py", RIGHT)).passed


FOUND = {
    "after an SGD": SGD + RIGHT,
    "another spelling": SGD + RIGHT.replace("class AdamW", "class Adam_w"),
    "an unrelated name": SGD + RIGHT.replace("class AdamW", "class Mine"),
    "beside an Adam": RIGHT + "class Adam(torch.optim.Optimizer): pass",
    "beside PyTorch's": RIGHT.replace("class AdamW", "class MyAdamW") + "AdamW = torch.optim.AdamW",
    "on its own base": RIGHT.replace("class AdamW", "class AdamBase") + "class AdamFinal(AdamBase): pass",
    "under an alias too": RIGHT + "Adamw = Optimizer = AdamW",
    "required, reordered": constructed_as("params, weight_decay, eps, betas, lr"),
    "params last": constructed_as("lr, weight_decay, eps, betas, params"),
    "extra options": constructed_as("params, lr, betas, eps, weight_decay, device=None, amsgrad=False"),
    "the paper's names": constructed_as(
        "params, alpha, beta1, beta2, epsilon, lambda_",
        "lr, betas, eps, weight_decay = alpha, (beta1, beta2), epsilon, lambda_",
    ),
    "Greek": constructed_as(
        "params, \u03b1, \u03b21, \u03b22, \u03f5, \u03bb",
        "lr, betas, eps, weight_decay = \u03b1, (\u03b21, \u03b22), \u03f5, \u03bb",
    ),
    "inference mode": RIGHT.replace("    def step", "    @torch.inference_mode()\n    def step"),
    "a required closure": RIGHT.replace("closure=None", "closure"),
    "a helper called adamw_step": "def adamw_step(p, m, v): pass\n" + RIGHT,
    "below the other starter": (SOLUTIONS.parent / "starters/function.py").read_text() + RIGHT,
    "a self-test": RIGHT + "torch.optim.AdamW([torch.ones(1)]).step()",
}


@pytest.mark.parametrize("way", FOUND)
def test_the_class_is_found_and_passes(grade, way):
    report = grade(FOUND[way])
    assert (report.problem, report.failures, report.score) == (None, [], 100)


def test_two_equally_likely_classes_are_listed(grade):
    source = RIGHT.replace("class AdamW", "class AdamW1") + RIGHT.replace("class AdamW", "class AdamW2")
    assert "AdamW1, AdamW2. Choose one by adding" in grade(source).problem.message
    assert grade(source + "AdamW = AdamW1").passed


QUIRKS = {
    "no validation": ("validates_settings", learners.optimizer(validation="pass")),
    "refuses zeros": (
        "accepts_zero_settings",
        learners.optimizer(
            validation="if min(lr, eps, *betas) <= 0 or max(betas) >= 1 or weight_decay < 0: raise ValueError"
        ),
    ),
    "no closure": ("closure", RIGHT.replace("self, closure=None):", "self):\n        closure = None")),
    "closure without grad": ("closure", RIGHT.replace("    def step", "    @torch.no_grad()\n    def step")),
    "closure never called": ("closure", RIGHT.replace("closure() if", "None if")),
    "rebinds p.data": ("updates_in_place", RIGHT.replace("p.data.copy_(w)", "p.data = w")),
    "one eps for all groups": ("group_betas_and_eps", RIGHT.replace('group["eps"]', 'self.defaults["eps"]')),
    "state made up front": (
        "added_groups",
        learners.optimizer(first="self.known[id(p)]").replace(
            "self.rate, self.decay,",
            "self.known = {id(p): 1 for g in self.param_groups for p in g['params']}; self.rate, self.decay,",
        ),
    ),
    "other defaults": ("defaults", RIGHT.replace("0.999", "0.95")),
    "float32 inside": (
        "float64_precision",
        learners.optimizer(first="w, g, m, v = w.float(), g.float(), m.float(), v.float()"),
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_is_a_remark_until_it_is_required(grade, configured, quirk):
    remark, source = QUIRKS[quirk]
    report = grade(source)
    assert (report.score, remarks(report)) == (100, {remark})
    assert report.remarks[0].why
    session = configured(f'require = ["{remark}"]')
    exam = session.examine(session.read(write("adamw.py", source)), None, "audit")
    assert [outcome.check.id for outcome in exam.failed] == [remark]


WRONG = {
    "eps added into the stored v": (
        "where_eps_sits",
        learners.optimizer(denominator="u.add_(eps).sqrt()", folded=True),
    ),
    "moments never stored": ("many_updates", RIGHT.replace('state["avg"], state["sq"] = m, v', "pass")),
    "unfinished step": ("updates_the_parameter", RIGHT.replace("p.data.copy_(w)", "p = w")),
    "lr under another key": (
        "reads_lr_from_group",
        learners.optimizer(lr="group['alpha']").replace("dict(lr=lr", "dict(alpha=lr"),
    ),
    "decay under another key": (
        "reads_weight_decay_from_group",
        learners.optimizer(wd="group['wd']").replace("weight_decay=weight_decay", "wd=weight_decay"),
    ),
    "the first group's lr for all": (
        "reads_lr_from_group",
        learners.optimizer(lr="self.param_groups[0]['lr']"),
    ),
    "a group's zero decay ignored": (
        "no_decay_when_zero",
        learners.optimizer(wd="group['weight_decay'] or self.decay"),
    ),
    "decay keeps its first lr": (
        "follows_a_schedule",
        learners.optimizer(decayed="w * (1 - state.setdefault('lr', lr) * wd)"),
    ),
    "stops at a missing gradient": (
        "counts_steps_per_parameter",
        learners.optimizer(guard="if p.grad is None: break"),
    ),
    "beta powers advanced per parameter": (
        "trains_every_parameter",
        learners.optimizer(first="group['power'] = group.get('power', 1) * b1", c1="1 - group['power']"),
    ),
    "one parameter's count for all": (
        "counts_steps_per_parameter",
        learners.optimizer(t="self.state[group['params'][0]].get('t', t)"),
    ),
    "state shared by all instances": (
        "remembers_nothing",
        "kept = {}\n" + learners.optimizer(counter="kept"),
    ),
    "keeps the gradient tensor": (
        "trains_every_parameter",
        learners.optimizer(m="b1 * state.get('g', m) + (1 - b1) * g; state['g'] = g"),
    ),
    "prefers the scheduler's initial lr": (
        "reads_lr_from_group",
        learners.optimizer(lr="group.get('initial_lr', group['lr'])"),
    ),
    "keeps groups that a resume replaces": (
        "resumes_from_state_dict",
        learners.optimizer(groups="self.kept").replace(
            "self.rate, ", "self.kept = self.param_groups; self.rate, "
        ),
    ),
    "a scheduled zero lr ignored": ("zero_settings", learners.optimizer(lr="group['lr'] or self.rate")),
    "uses up the iterator": ("trains_every_parameter", learners.optimizer(validation="len(list(params))")),
}


@pytest.mark.parametrize("flaw", WRONG)
def test_a_broken_class_fails_the_check_for_its_flaw(session, flaw):
    check, source = WRONG[flaw]
    exam = session.examine(session.read(write("adamw.py", source)), None, "audit")
    assert check in {outcome.check.id for outcome in exam.failed}


@pytest.mark.parametrize(
    "source",
    [
        "from torch.optim import AdamW",
        SGD + "AdamW = torch.optim.AdamW",
        "import torch\nclass Mine(torch.optim.AdamW): pass",
        learners.optimizer(first="torch.optim.AdamW([w.clone()]).step()"),
    ],
)
def test_pytorchs_own_class_earns_nothing(grade, source):
    report = grade(source)
    assert (failed(report), report.score) == ({"own_work"}, 0)
    assert "PyTorch's own" in report.lead.message


def test_a_class_that_works_in_one_dtype_keeps_its_other_points(grade):
    assert failed(grade(learners.optimizer("one_dtype_only"))) == {"keeps_dtype"}


def test_a_file_with_both_forms_is_graded_as_asked(grade, configured):
    both = write("both.py", learners.function("no_decay") + RIGHT)
    assert grade(both.read_text()).form == "function"
    assert configured('form = "optimizer"').grade(both).passed
    assert configured('form = "optimizer"', form="function").grade(both).form == "function"
    required = configured(form="optimizer").grade(SOLUTIONS / "plain_function.py")
    assert "no subclass of torch.optim.Optimizer" in required.problem.message
