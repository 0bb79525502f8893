import contextlib
import io
import itertools
import random
import re
import shutil
import sys
from pathlib import Path

import learners
import pytest
from conftest import ROOT, named, write

from grader.reports.terminal import _folded

CONVENTIONS = list(learners.CONVENTIONS.values())
SINGLES = [("function", name) for name in learners.MATHS | learners.CONTRACT]
SINGLES += [("optimizer", name) for name in [*list(learners.MATHS)[::3], "step_capped", *learners.PROTOCOL]]
# One mistake from each of two parts of the update, so that neither can hide the other.
PARTS = [
    ["coupled_decay", "unscaled_decay", "decay_wrong_sign"],
    ["no_bias_correction", "corrections_swapped", "first_moment_uncorrected"],
    ["eps_inside_sqrt", "no_square_root"],
    ["first_moment_is_a_sum", "gradient_ascent"],
]
PAIRS = [pair for one, other in itertools.combinations(PARTS, 2) for pair in itertools.product(one, other)]


def printed_by(code):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue().strip()


@pytest.mark.parametrize(("number", "case"), list(enumerate(SINGLES)), ids=lambda value: str(value))
def test_each_single_mistake_is_named(grade, number, case):
    form, mistake = case
    convention = CONVENTIONS[number % 4] if form == "optimizer" else {}
    report = grade(getattr(learners, form)(mistake, style=number % 3, **convention))
    assert (report.passed, named(report)) == (False, {mistake})


@pytest.mark.parametrize("pair", random.Random(1).sample(PAIRS, 8), ids="+".join)
def test_pairs_are_named_in_both_forms(grade, pair):
    assert named(grade(learners.function(*pair, style=1))) == set(pair)
    assert named(grade(learners.optimizer(*pair, **random.Random(pair[0]).choice(CONVENTIONS)))) == set(pair)


@pytest.mark.parametrize(
    ("form", "mistakes"),
    [
        ("function", ["eps_inside_sqrt", "unscaled_decay", "no_bias_correction"]),
        ("function", ["coupled_decay", "modifies_inputs", "step_capped"]),
        ("optimizer", ["eps_inside_sqrt", "lr_not_read_from_group", "crashes_without_gradient"]),
    ],
)
def test_three_mistakes_are_named(grade, form, mistakes):
    assert named(grade(getattr(learners, form)(*mistakes))) == set(mistakes)


@pytest.mark.parametrize("form", [learners.function, learners.optimizer])
@pytest.mark.parametrize(
    ("change", "departure"),
    [
        ({"m": "b1 * m + 1.5 * (1 - b1) * g"}, "the first moment m, at step 1: .* ratio of 1.5"),
        ({"v": "0.5 * b2 * v + (1 - b2) * g * g"}, "the second moment v, at step 2"),
        ({"sign": "- 2 *"}, "the adaptive step, at step 1: .* ratio of 2"),
        ({"decayed": "w - 3 * lr * wd * w"}, "the decay, at step 1: .* ratio of 3"),
    ],
)
def test_an_unknown_mistake_gets_no_name_but_is_localised(grade, form, change, departure):
    report = grade(form(**change))
    assert report.diagnosis == []
    assert "matches no known mistake" in report.unexplained
    assert re.search(departure, report.localisation)


@pytest.mark.parametrize(
    "change",
    [
        {"g": "g.clamp(-5, 5)"},
        {"t": "min(t, 50)"},
        {"denominator": "(u + eps * eps).sqrt()"},
        {"denominator": "u.detach().sqrt() + eps"},
        {"first": "wd = wd if w.ndim < 2 else 0"},
    ],
)
def test_a_near_miss_gets_no_false_name(grade, change):
    report = grade(learners.function(**change))
    assert (report.passed, report.diagnosis) == (False, [])


def test_a_remembered_step_count_is_not_taken_for_a_missing_correction(grade):
    source = "import itertools\ncalls = itertools.count(1)\n" + learners.function(t="next(calls)")
    assert named(grade(source)) <= {"counts_its_own_steps"}


def test_handing_back_an_input_is_not_taken_for_a_grad_mode(grade):
    assert named(grade(learners.function(last="m = moment.copy_(m)"))) == {"modifies_inputs"}
    assert named(grade(learners.function(last="m = moment"))) <= {"moments_forgotten"}


def test_an_unknown_mistake_leads_with_the_most_basic_check(grade):
    assert grade(learners.function(t="t - 1", style=2)).lead.id == "first_update"
    assert grade(learners.function(v="0.5 * b2 * v + (1 - b2) * g * g")).lead.id == "many_updates"


def test_a_new_mutant_is_diagnosable_and_twins_are_tied(configured, grade):
    odd = learners.function(sign="- 2 *")
    write("catalogue/double_step.py", f'"""The step is doubled.\n\nHalve it."""\n{odd}')
    write("catalogue/broken.py", "from grader.adamw.reference import Missing")
    for name in ("eps_inside_sqrt", "twin"):
        shutil.copy(ROOT / "mutants/eps_inside_sqrt.py", f"catalogue/{name}.py")
    session = configured(mutants=write("catalogue/_ignored.py", "").parent)
    report = session.grade(write("odd.py", learners.function(sign="- 2 *", style=1)))
    assert [(each.id, each.title, each.hint) for each in report.diagnosis] == [
        ("double_step", "The step is doubled.", "Halve it.")
    ]
    assert report.score == grade(odd).score
    tied = session.grade(write("adamw.py", learners.function("eps_inside_sqrt"))).diagnosis
    assert [(each.id, each.tied_with) for each in tied] == [
        ("eps_inside_sqrt", ["twin"]),
        ("twin", ["eps_inside_sqrt"]),
    ]


@pytest.mark.parametrize(
    ("form", "mistake"),
    [
        *itertools.product(
            ["function", "optimizer"], ["coupled_decay", "eps_inside_sqrt", "betas_swapped", "step_capped"]
        ),
        ("function", "modifies_inputs"),
        ("function", "autograd_cut"),
        ("optimizer", "lr_not_read_from_group"),
        ("optimizer", "step_outside_state"),
    ],
)
def test_the_counterexample_reproduces_the_mistake_and_passes_once_fixed(grade, form, mistake):
    write_as = getattr(learners, form)
    example = grade(write_as(mistake), "my adamw-1.py").counterexample
    assert (
        printed_by(example.code)
        == printed_by(_folded(example.code, 40))
        == example.actual
        != example.expected
    )
    write("my adamw-1.py", write_as())
    assert printed_by(example.code) == example.expected


@pytest.mark.parametrize(
    ("package", "helper"),
    [("work", "helper"), ("work", ".helper"), ("work", "work.helper"), ("hw-1", ".helper")]
    + [("work/basics", helper) for helper in ("helper", ".helper", "basics.helper")],
)
def test_the_counterexample_runs_however_a_folder_imports_its_helper(session, monkeypatch, package, helper):
    monkeypatch.syspath_prepend(Path.cwd())  # as at Python's prompt
    monkeypatch.setattr(sys, "path_importer_cache", {})
    for name in ("helper", "basics", "work", "work.basics", "work.helper"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    write(f"{package}/helper.py", "one = 1")
    write(f"{package}/adamw.py", f"from {helper} import one\n" + learners.function("no_decay"))
    example = session.grade(Path(Path(package).parts[0])).counterexample
    assert printed_by(example.code) == printed_by(_folded(example.code, 40)) == example.actual


def test_a_zero_decay_taken_for_the_default_is_named_or_at_least_not_misplaced(grade):
    named, unknown = (grade(learners.function(first=f"wd = wd or {default}")) for default in (0.01, 0.3))
    assert [mistake.id for mistake in named.diagnosis] == ["zero_decay_taken_for_default"]
    assert (unknown.passed, unknown.diagnosis, unknown.localisation) == (False, [], None)


def test_missing_brackets_are_named(grade):
    report = grade(learners.function(denominator="u.sqrt()", last="w = w + eps"))
    assert [mistake.id for mistake in report.diagnosis] == ["eps_outside_fraction"]


def test_a_step_count_from_zero_gets_a_hint(grade):
    assert "start at 0" in grade(learners.optimizer(t="t - 1")).problem.message


def test_the_counterexample_uses_the_convention_behind_the_mistakes(grade):
    report = grade(learners.optimizer("eps_inside_sqrt", "step_off_by_one"))
    assert (report.convention.id, report.counterexample.expected) == ("pytorch", "0.90001")
