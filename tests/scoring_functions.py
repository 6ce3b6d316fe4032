"""A user's file of scoring functions, which logs each load and call beside itself."""

import os
import time

SOURCE = """\
import os, sys, time
import numpy as np
from neighbour import LABEL

def log(what):
    with open(__file__ + ".log", "a") as file:
        print(what, os.getpid(), file=file)

def chain(dialogue):
    log(dialogue.id)
    print("scoring")
    os.write(1, b"from compiled code")
    attach = 0.9 * np.eye(len(dialogue.edus), k=1, dtype=np.float32)
    return {"attach": attach, "labels": {LABEL: attach}}

def raises(dialogue):
    log(dialogue.id)
    raise ValueError("two\\nlines")

def exits(dialogue):
    sys.exit(3)

def crashes(dialogue):
    os._exit(7)

def hangs(dialogue):
    log(dialogue.id)
    time.sleep(600)

def small(dialogue):
    return {"attach": np.zeros((1, 1))}

def nan(dialogue):
    return np.full((len(dialogue.edus),) * 2, np.nan)

def nothing(dialogue):
    pass

log("loaded")
"""


def write(folder):
    (folder / "neighbour.py").write_text('LABEL = "QAP"')
    (folder / "mine.py").write_text(SOURCE)
    return folder / "mine.py"


def _log(file):
    path = file.with_suffix(".py.log")
    return [line.rsplit(" ", 1) for line in path.read_text().splitlines()] if path.exists() else []


def calls(file):
    return [what for what, _ in _log(file)]


def has_ended(file):
    """Whether the process that last ran the file ends within ten seconds. POSIX only."""
    for _ in range(200):
        try:
            os.kill(int(_log(file)[-1][1]), 0)
        except ProcessLookupError:
            return True
        time.sleep(0.05)
    return False
