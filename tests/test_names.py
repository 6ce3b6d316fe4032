"""One name means one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import discviz

SOURCE = Path(discviz.__file__).parent


def types_in(path):
    """The public classes and type aliases of a module, which have names in CamelCase."""
    for node in ast.parse(path.read_bytes()).body:
        names = [node.name] if isinstance(node, ast.ClassDef) else []
        names += [it.id for it in getattr(node, "targets", ()) if isinstance(it, ast.Name)]
        yield from (name for name in names if name[0].isupper() and not name.isupper())


def test_no_two_public_types_have_the_same_name():
    places = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for name in types_in(path):
            places[name].append(path.relative_to(SOURCE).as_posix())
    assert "Dialogue" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
