import ast
import shutil
from pathlib import Path

import learners
from conftest import ROOT, SOLUTIONS, grader, read_json, write

from grader.mutation.operators import edits

STEPS = "from grader.adamw.reference import Reference\nclass Mistake(Reference):\n    def {}\n"
NESTEROV = ROOT / "examples/nesterov"


def outcomes(path):
    return {mutant["id"]: mutant["outcome"] for mutant in read_json(path)["mutants"]}


def test_the_catalogue_is_killed_and_every_check_earns_its_place():
    done = grader("mutants", "--json", "audit.json", "--html", "audit.html", "--detail")
    audit = read_json("audit.json")
    mutants = {mutant["id"]: mutant for mutant in audit["mutants"]}
    assert (done.returncode, set(outcomes("audit.json").values()), audit["idle_checks"]) == (
        0,
        {"killed"},
        [],
    )
    assert mutants.keys() == {path.stem for path in (ROOT / "mutants").glob("*.py")}
    assert mutants["coupled_decay"]["killed_by"] == ["T1", "T2"]
    assert [run["outcome"] for run in mutants["folded_eps"]["runs"]] == ["killed", "convention"]
    assert mutants["crashes_without_gradient"]["runs"][0]["crash_only"]
    assert audit["sole_killers"]["step_capped"] == "late_steps"
    assert max(each["error"] for each in audit["solutions"]) < 0.5
    assert min(run["error"] or 99 for mutant in mutants.values() for run in mutant["runs"]) > 10
    assert "step_capped (function): T2 late_steps" in done.stdout
    assert "accepted convention" in Path("audit.html").read_text()


def test_outcomes_are_kept_apart():
    write("own/no_such_step.py", STEPS.format("denominater(self, v_hat, settings): return v_hat"))
    write("own/does_not_load.py", "def (")
    write("own/typo.py", STEPS.format("denominator(self, v_hat, settings): return vhat"))
    write("own/hangs.py", "import time\n" + learners.function(first="time.sleep(60)"))
    write("own/whole_file.py", learners.optimizer("no_decay"))
    write("own/right.py", STEPS.format("_unused(self): pass").replace("Reference", "FunctionForm"))
    write("grader.toml", "[limits]\nwall_seconds = 0.7")
    assert grader("mutants", "--mutants", "own", "--json", "audit.json").returncode == 1
    assert outcomes("audit.json") == {
        "no_such_step": "invalid",
        "does_not_load": "invalid",
        "typo": "crashed",
        "hangs": "timed_out",
        "whole_file": "killed",
        "right": "survived",
    }
    mutants = {mutant["id"]: mutant for mutant in read_json("audit.json")["mutants"]}
    assert "looks equivalent" in mutants["right"]["suggestion"]
    assert mutants["typo"]["killed_by"] == mutants["no_such_step"]["killed_by"] == []


def test_without_its_check_a_mutant_survives_and_the_suggested_check_kills_it():
    names = ["step_capped", "modifies_inputs", "step_outside_state"]
    write("own/step_capped.py", learners.function("step_capped"))
    for name in names[1:]:
        write(f"own/{name}.py", (ROOT / f"mutants/{name}.py").read_text())
    for name, limit in {"large": "p.numel() > 5000", "late": "step > 2000"}.items():
        names.append(name)
        decay = f"decay(self, p, step, settings): return p if {limit} else super().decay(p, step, settings)"
        write(f"own/{name}.py", STEPS.format(decay))
    write("grader.toml", 'skip = ["late_steps", "inputs_untouched", "resumes_from_state_dict"]')
    done = grader("mutants", "--mutants", "own", "--json", "audit.json")
    assert (done.returncode, outcomes("audit.json")) == (1, dict.fromkeys(names, "survived"))
    for mutant in read_json("audit.json")["mutants"]:
        assert mutant["suggestion"].strip() in done.stdout
        write(f"checks/{mutant['id']}.py", mutant["suggestion"])
    assert grader("mutants", "--mutants", "own", "--checks", "checks").returncode == 0


def test_a_new_mutant_is_one_file_and_is_diagnosed_at_once():
    assert grader("mutants", "new", "late_start").returncode == 0
    assert (
        grader("mutants", "new", "late_start").returncode == grader("mutants", "new", "../up").returncode == 2
    )
    template = Path("mutants/late_start.py")
    template.write_text(template.read_text().replace("super().step_number(step)", "step + 5"))
    assert "[late_start]" in grader("grade", write("adamw.py", learners.function(t="t + 5"))).stdout


def test_generated_mutants_come_from_mutmut_and_from_every_tensor_operator():
    function, optimizer = (
        edits((SOLUTIONS / f"plain_{form}.py").read_text()) for form in ("function", "optimizer")
    )
    tensor_level = {
        "detach",
        "in_place",
        "cast",
        "squeeze",
        "drop_sqrt",
        "drop_term",
        "move_term",
        "swap",
        "default",
    }
    for found in (function, optimizer):  # the class's step is under @torch.no_grad()
        assert {edit.operator for edit in found} >= tensor_level | {"number", "operator", "assignment"}
        assert all(ast.parse(edit.code) for edit in found)
    code = "\n".join(edit.code for edit in function)
    assert all(part in code for part in ("(v_hat + eps).sqrt()", "betas=(1.9, 0.999)", "(1 - beta1) * g * g"))


def test_a_generated_survivor_fails_the_command_until_it_is_recorded():
    shutil.copytree(NESTEROV, "course")
    done = grader("mutants", "generate", "--exercise", "course")
    assert (done.returncode, "+ velocity = momentum * velocity + g.detach()" in done.stdout) == (1, True)
    entry = '[[equivalent]]\nsolution = "plain_function.py"\noperator = "{}"\nreason = "out of scope"\n'
    write(
        "course/solutions/equivalent.toml",
        "".join(map(entry.format, ["detach", "cast", "squeeze", "in_place"])),
    )
    assert grader("mutants", "generate", "--exercise", "course").returncode == 0


def test_an_outside_exercise_gets_audit_diagnosis_batch_and_reports():
    assert grader("mutants", "--exercise", NESTEROV).returncode == 0
    write("class/right.py", (NESTEROV / "solutions/plain_function.py").read_text())
    write(
        "class/wrong.py",
        "def nesterov_step(p, g, b, lr, momentum):\n b = b.lerp(g, 1 - momentum)\n return p - lr * b, b",
    )
    write("class/peeks.py", f"open({str(NESTEROV / 'reference.py')!r})")
    assert grader("batch", "class", "--out", "out", "--exercise", NESTEROV).returncode == 0
    right, wrong, peeks = (read_json(f"out/feedback/{name}.json") for name in ("right", "wrong", "peeks"))
    assert (right["score"], [each["id"] for each in wrong["diagnosis"]]) == (
        100,
        ["damped_velocity", "no_lookahead"],
    )
    assert "refused" in peeks["problem"]["message"]
    assert "Nesterov" in Path("out/feedback/wrong.html").read_text()
