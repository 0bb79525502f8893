"""`grader mutants new`: a commented file that lists the reference's steps."""

import ast
from pathlib import Path

from grader.errors import UsageError
from grader.grading.rubric import Rubric
from grader.isolation.loading import package_name
from grader.options import DEFAULT_EXERCISE

_TEMPLATE = '''\
from {package}.reference import Reference


class {title}(Reference):
    """Say in one line what is wrong. Learners see this.

    Then say why it matters and where to look, without giving the solution.
    """

    # Override only the steps that the mistake changes, then run `grader mutants`.
    # Calling super() lets this mistake combine with others in the same step.
    # For a mistake in one form's protocol, subclass that form's class from the same module.
    # The steps of the reference:
{steps}

    def {first}(self, {arguments}):
        return super().{first}({arguments})  # still right: put the mistake here
'''


def write_template(rubric: Rubric, name: str) -> Path:
    if not name.isidentifier() or name.startswith("_"):
        raise UsageError(
            f"'{name}' cannot name a mutant. Use letters, digits and underscores, as in no_decay."
        )
    own_folder = Path("mutants") if rubric.folder == DEFAULT_EXERCISE else rubric.options.exercise / "mutants"
    path = (rubric.options.mutants or own_folder) / f"{name}.py"
    if path.exists() or any(mutant.id == name for mutant in rubric.catalogue):
        raise UsageError(f"there is already a mutant called {name}")
    steps = {
        step.name: ", ".join(argument.arg for argument in step.args.args[1:])
        for file in sorted(rubric.folder.glob("*.py"))
        for node in ast.parse(file.read_bytes()).body
        if isinstance(node, ast.ClassDef) and node.name == "Reference"
        for step in node.body
        if isinstance(step, ast.FunctionDef) and not step.decorator_list
    }
    first = next(iter(steps))
    path.parent.mkdir(parents=True, exist_ok=True)
    text = _TEMPLATE.format(
        package=package_name(rubric.folder),
        title=name.title().replace("_", ""),
        steps="\n".join(f"    #     {step}({arguments})" for step, arguments in steps.items()),
        first=first,
        arguments=steps[first],
    )
    path.write_text(text, "utf-8")
    return path
