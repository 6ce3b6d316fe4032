"""`FILE.py:FUNCTION`, the name of a function in a file. Nothing here runs the file."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import read_bytes


class Code(NamedTuple):
    """A Python file, and the name of a function in it."""

    file: Path
    function: str

    def __str__(self) -> str:
        return f"{self.file}:{self.function}"

    @property
    def short(self) -> str:
        return f"{self.file.name}:{self.function}"


def code_in(model: str) -> Code | None:
    """The function that a model's name points to, if any. A drive's colon is part of the file."""
    found = re.fullmatch(r"(.+\.py)(?::([^:/\\]*))?", model, re.IGNORECASE | re.DOTALL)
    return Code(Path(found[1]).absolute(), found[2] or "") if found else None


def functions_in(file: Path) -> list[str]:
    """The public functions that the file defines at its top level."""
    try:
        module = ast.parse(read_bytes(file), file.name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise DiscvizError(f"{file}: not valid Python: {error}") from error
    names = (node.name for node in module.body if isinstance(node, ast.FunctionDef))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
