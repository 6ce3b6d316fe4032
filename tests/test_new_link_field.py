"""A new field of links needs one line in `Relation`, as docs/architecture.md says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import discviz
from discviz.base.paths import RESOURCES

SOURCE = Path(discviz.__file__).parent
LAST_FIELD = '    extra: str = ""\n\n\n_HANDLED_APART'

CAMPAIGN = """
import json, discviz

links = [{"x": 0, "y": 1, "type": "QAP", "certainty": 0.25}]
edus = [{"speaker": "ann", "text": "any ore?"}, {"speaker": "bo", "text": "no"}]
corpus = discviz.load([{"id": "d", "edus": edus, "relations": links}])
assert corpus["d"].relations[0].certainty == 0.25
discviz.save(corpus, "lead.discviz")
(layer,) = discviz.load("lead.discviz").layers
discviz.hand_out("lead.discviz", ["cy", "di"], "out", overlap=2, from_layer=layer)
for name in ("cy", "di"):
    with discviz.edit(f"out/{name}.discviz") as work:
        work.retype("d", 1, "no, sorry")
        work.review("d")
discviz.merge("out", "lead.discviz")
gold = discviz.load("lead.discviz")
discviz.save(gold, "gold.json")
print(json.dumps([gold.layer, gold["d"].relations[0].certainty]))
"""


def test_a_field_added_to_relation_alone_goes_through_a_campaign_and_into_the_export(tmp_path):
    copy = shutil.copytree(SOURCE, tmp_path / "copy" / "discviz")
    module = copy / "discourse" / "dialogue.py"
    text = module.read_text("utf-8")
    assert text.count(LAST_FIELD) == 1
    with_field = LAST_FIELD.replace("\n", "\n    certainty: float = 1.0\n", 1)
    module.write_text(text.replace(LAST_FIELD, with_field), "utf-8")
    shutil.copytree(RESOURCES, copy.parent / "resources")
    done = subprocess.run(
        [sys.executable, "-c", CAMPAIGN],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["GOLD", 0.25]
    (exported,) = json.loads((tmp_path / "gold.json").read_text("utf-8"))
    assert exported["relations"][0]["certainty"] == 0.25
