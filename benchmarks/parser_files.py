"""Reading and scoring predictions for all of STAC, in each shape that parsers write."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import discviz
from benchmarks.timing import corpora, duration, seconds, table
from tests.formats.parser_files import INVENTORY, WRITERS


def shapes(path: Path) -> Iterator[Sequence[object]]:
    gold = discviz.load(corpora() / "stac-json/train_data.json")
    discviz.save(discviz.parse(gold), path)
    predicted = json.loads(path.read_bytes())
    numbers = {name: number for number, name in enumerate(INVENTORY.names)}
    for writer in WRITERS:
        path.write_text(writer(predicted), encoding="utf-8")
        evaluate = partial(discviz.evaluate, gold, path, labels=numbers)
        found = evaluate()
        figures = f"{found.link.f1:.4f} / {found.labelled.f1:.4f}"
        yield writer.__name__, figures, duration(seconds(evaluate, 3))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = shapes(Path(scratch) / "parser.json")
        table("The default model's links on STAC", ("Shape", "F1", "Read and scored in"), rows)


if __name__ == "__main__":
    main()
