"""The Python in a Jupyter notebook."""

import ast
import json
import re
from collections.abc import Iterator

import msgspec

from grader.isolation.faults import Rejected

_IPYTHON_LINE = re.compile(
    r"(\s*)(?:%time\s+(.+)|[%!?].*|(?:pip|conda|cd|ls) .*|[\w, ]+=\s*[%!].*|[\w.]+\?+\s*)"
)
_MAGICS_OVER_PYTHON = ("%%time", "%%capture", "%%writefile", "%%file")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def code_cells(text: str) -> Iterator[tuple[int, str]]:
    """Each code cell with its place in the notebook, counting every cell from 1."""
    try:
        notebook = msgspec.convert(
            json.loads(text), _Notebook
        )  # json allows the NaN that saved outputs can hold
    except ValueError as error:
        raise Rejected(f"The notebook cannot be read ({error}). Save it again from Jupyter.") from None
    for number, cell in enumerate(notebook.cells, 1):
        code = "".join(cell.source)
        other_language = code.lstrip().startswith("%%") and not code.lstrip().startswith(_MAGICS_OVER_PYTHON)
        if cell.cell_type == "code" and not other_language:
            yield number, _without_magics(code)


def _without_magics(code: str) -> str:
    """Blank only lines that Python rejects, since `% 2` and `!= 0` can start a line of real code."""
    lines = code.replace("\r\n", "\n").split("\n")
    while True:
        try:
            ast.parse("\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if magic := _IPYTHON_LINE.fullmatch(lines[index]):
                while lines[index].endswith("\\") and index + 1 < len(lines):
                    lines[index], index = "", index + 1
                lines[index] = (magic[1] if index else "") + (magic[2] or "pass")
                continue
        return "\n".join(lines)
