"""In a child: build a submission from the reference and mutants that override its steps."""

import inspect
from pathlib import Path
from typing import Any

from grader.isolation.faults import Rejected
from grader.isolation.loading import import_part, run_source
from grader.isolation.messages import Overrides, Source


class Composer:
    def __init__(self, exercise: Path) -> None:
        self._exercise = exercise
        self._mutants: dict[bytes, tuple[type, Overrides]] = {}

    def add(self, source: Source) -> Overrides:
        reference = import_part(self._exercise, "reference")
        namespace = run_source(source)
        classes = {
            value
            for value in namespace.values()
            if inspect.isclass(value)
            and issubclass(value, reference.Reference)
            and value.__module__ == namespace["__name__"]
        }
        if len(classes) != 1:
            raise Rejected(f"A mutant defines one subclass of the reference; this file has {len(classes)}.")
        (mutant,) = classes
        forms = {name: base for name, base in reference.FORMS.items() if issubclass(mutant, base)}
        forms = forms or reference.FORMS
        for name in vars(mutant):
            if not name.startswith("_") and not all(hasattr(base, name) for base in forms.values()):
                raise Rejected(f"'{name}' is not a step of the reference. A helper's name starts with _.")
        replaced = frozenset(
            name
            for ancestor in mutant.__mro__
            if not any(issubclass(base, ancestor) for base in forms.values())
            for name, step in vars(ancestor).items()
            if inspect.isfunction(step) and "super" not in step.__code__.co_names
        )
        overrides = Overrides(list(forms), replaced)
        self._mutants[source.path] = mutant, overrides
        return overrides

    def submit(self, paths: list[bytes], form: str, convention: str) -> dict[str, Any]:
        """The names that a learner's file with these mistakes would define."""
        reference = import_part(self._exercise, "reference")
        # Mutants that call super() come first, so that they wrap those that replace a step.
        chosen = sorted((self._mutants[path] for path in paths), key=lambda entry: len(entry[1].replaced))
        bases = [mutant for mutant, _ in chosen]
        for base in (reference.FORMS[form], *([reference.CONVENTIONS[convention]] if convention else [])):
            if not any(issubclass(other, base) for other in bases):
                bases.append(base)
        composed: Any = type("Composed", tuple(bases), {})
        names: dict[str, Any] = composed.submission()
        return names
