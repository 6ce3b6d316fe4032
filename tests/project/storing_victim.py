"""A process that changes a project's layers until it is killed, and says what it will store."""

import hashlib
import random
import sys
from dataclasses import replace
from pathlib import Path

from discviz.project import incoming, open_project
from tests.project.helpers import edited, known
from tests.random_edits import random_change


def digest(project):
    state = project.edited, [(name, list(each)) for name, each in project.revisions.items()]
    return hashlib.sha256(ascii(state).encode()).hexdigest()


def _change(project, rng):
    kind, name = rng.random(), rng.choice(list(project.revisions))
    if kind < 0.1 and len(project.revisions) < 4:
        copy = replace(edited(project).corrected(), path=None)
        project.put(incoming("copy", copy, known(project)))
    elif kind < 0.2 and name != project.edited:
        project.remove(name)
    elif kind < 0.3:
        project.set_edited(name)
    else:
        revision = project.revisions[name]
        project.replace(name, *random_change(rng, list(revision), revision.opened.sources))


def main(source, rng):
    project = open_project(source)
    while True:
        with project.batch():
            for _ in range(rng.choice([1, 1, 3])):
                _change(project, rng)
            print("begun", digest(project), flush=True)
        print("done", flush=True)
        if rng.random() < 0.2:
            project.sync()
        if rng.random() < 0.05:
            project.close()
            project = open_project(source)


if __name__ == "__main__":
    main(Path(sys.argv[1]), random.Random(sys.argv[2]))
