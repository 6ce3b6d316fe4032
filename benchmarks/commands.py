"""Every command, as a whole process, and the library's calls, on each size of input."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from uuid import uuid4

import discviz
from benchmarks.inputs import write_inputs
from benchmarks.timing import duration, seconds, table

_COMMANDS = {
    "stats": "stats {path}",
    "check": "check {path}",
    "convert to Glozz": "convert {path} {out}-glozz --to glozz",
    "convert to a project": "convert {path} {out}.discviz --to project",
    "parse": "parse {path} -o {out}.json",
    "parse again": "parse {path} -o {out}.json",
    "evaluate": "evaluate {path} {out}.json",
    "render": "render {path} -o {out}.svg",
    "report": "report {path} -o {out}.html",
}


def _use_cache(path: Path, name: str) -> None:
    """Each name has its own cache of scores, so that none starts with another's work."""
    os.environ["DISCVIZ_HOME"] = f"{path}-home-{name}"


def _run(template: str, path: Path) -> None:
    _use_cache(path, template.split()[0])
    words = [word.format(path=path, out=f"{path}-out") for word in template.split()]
    done = subprocess.run([sys.executable, "-m", "discviz", *words], capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())


def _library(path: Path) -> dict[str, float]:
    _use_cache(path, uuid4().hex)
    kept = {}
    steps = {
        "load": lambda: discviz.load(path),
        "distribute": lambda: [discviz.distribute(d, "full") for d in kept["load"].dialogues],
        "parse": lambda: discviz.parse(kept["load"]),
        "evaluate": lambda: discviz.evaluate(kept["load"], kept["parse"]),
        "save": lambda: discviz.save(kept["parse"], f"{path}-saved.json"),
        "draw": lambda: discviz.draw(kept["load"].dialogues[0]),
    }
    return {name: seconds(lambda n=name: kept.update({n: steps[n]()})) for name in steps}


def _row(title: str, times: dict[str, float]) -> list[str]:
    return [title, *map(duration, times.values()), f"{times['STAC × 10'] / times['STAC']:.1f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_inputs(Path(folder))
        header = ["", *paths, "× 10 over STAC"]
        rows = (
            _row(title, {n: seconds(partial(_run, template, path)) for n, path in paths.items()})
            for title, template in _COMMANDS.items()
        )
        table("Command line", header, rows)
        _library(paths["typical"])
        times = {name: _library(path) for name, path in paths.items()}
        steps = times["STAC"]
        table("Library", header, (_row(s, {n: times[n][s] for n in paths}) for s in steps))


if __name__ == "__main__":
    main()
