"""The four sizes of input: a typical dialogue, the longest one, all of STAC, and ten times that."""

import json
from pathlib import Path

from benchmarks.timing import corpora


def write_inputs(folder: Path) -> dict[str, Path]:
    """Flat JSON files by name. The copies differ in punctuation, so no cache serves them."""
    stac = json.loads((corpora() / "stac-json" / "train_data.json").read_bytes())
    by_size = sorted(stac, key=lambda dialogue: len(dialogue["edus"]))
    copies = [
        {
            **dialogue,
            "id": f"{dialogue['id']}-{copy}",
            "edus": [{**edu, "text": edu["text"] + "." * copy} for edu in dialogue["edus"]],
        }
        for copy in range(10)
        for dialogue in stac
    ]
    contents = {
        "typical": [by_size[len(stac) // 2]],
        "longest": [by_size[-1]],
        "STAC": stac,
        "STAC × 10": copies,
        "1,500 EDUs": [_joined(stac, 1500)],
    }
    paths = {name: folder / f"input{index}.json" for index, name in enumerate(contents)}
    for name, path in paths.items():
        path.write_text(json.dumps(contents[name]), encoding="utf-8")
    return paths


def _joined(dialogues: list[dict], size: int) -> dict:
    edus, relations = [], []
    for dialogue in dialogues:
        start = len(edus)
        edus += dialogue["edus"]
        relations += [
            {**r, "x": r["x"] + start, "y": r["y"] + start} for r in dialogue["relations"]
        ]
    inside = [relation for relation in relations if max(relation["x"], relation["y"]) < size]
    return {"id": "joined", "edus": edus[:size], "relations": inside}
