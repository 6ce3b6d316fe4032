"""What learning saves the scripted annotator of `effort`, where no shipped model fits.

The first dialogues are given as reviewed, and the last of those is marked by its key. The script
then annotates the corpus's last dialogues. F1 is over all the dialogues, each held out.
"""

import time
from dataclasses import replace

from benchmarks.effort import Annotator, scripted_window
from benchmarks.timing import corpora, table
from discviz import formats
from discviz.analysis.measuring import score_model
from discviz.gui.workspace.document import read_project


def _row(window, gold, reviewed: int, tested: int):
    space, annotator = window.workspace, Annotator(window)
    done = [replace(d, reviewed=k > 0) for k, d in enumerate(gold.dialogues[:reviewed])]
    rest = gold.dialogues[-tested:]
    dialogues = (*done, *(dialogue.unannotated() for dialogue in rest))
    name = f"{gold.name} {reviewed}"
    space.adopt(read_project(replace(gold, dialogues=dialogues, path=None, layer=name), None))
    space.set_system(space.system.with_model("general"))
    window.canvas.setFocus()
    start = time.process_time()
    if done:
        window.commands["dialogue.reviewed"].trigger()
    taken = time.process_time() - start
    for dialogue in rest:
        space.go(dialogue.id)
        annotator.rebuild(dialogue)
    keys = annotator.keys.total() / sum(len(dialogue.relations) for dialogue in rest)
    scorer = space.system.scorer(space.layers)
    score = score_model(scorer, gold.inventory, gold.dialogues, "head", space.settings)
    share = f"{scorer.model.partner_share:.0%}" if space.system.learned else ""
    f1 = f"{score.link.f1:.3f} / {score.labelled.f1:.3f}"
    return gold.name, reviewed, space.system.source, share, f"{keys:.2f}", f1, f"{taken:.1f} s"


def main() -> None:
    with scripted_window(synchronous=True) as window:
        rows = (
            _row(window, gold, reviewed, tested)
            for path, tested in (("molweni/dev.json", 30), ("moddp", 7))
            for gold in [formats.load(corpora() / path)]
            for reviewed in (0, 5, 20, 80)
        )
        header = "Corpus", "Reviewed", "Model", "STAC's share", "Keys a link", "F1", "Learning"
        table("Learning as dialogues are reviewed", header, rows)


if __name__ == "__main__":
    main()
