"""The default model on every corpus, how it chooses, and how fast it scores new text."""

import time
from collections import Counter
from dataclasses import replace

from benchmarks.timing import corpora, table
from discviz import formats
from discviz.analysis.measuring import score_model
from discviz.decoding import decode_many
from discviz.decoding.presets import preset
from discviz.decoding.settings import Settings
from discviz.discourse.genres import GENRES, Profiles
from discviz.scoring.models import load_model
from discviz.systems.default import named_scorer

OWN = {
    "stac": "stac-json/train_data.json",
    "molweni": "molweni/dev.json",
    "minecraft": "minecraft-json",
    "annodis": "annodis",
}
OTHERS = (
    *("stac-glozz", "stac-draft", "stac-disrpt", "stac-official", "glozz-edge-cases"),
    *("molweni/molweni_original_test50.json", "molweni/molweni_clean_test50.json"),
    *("minecraft-glozz", "moddp", "scidtb"),
)


def _accuracy(loaded):
    for path, corpus in loaded.items():
        default, general = (named_scorer(name, corpus) for name in ("default", "general"))
        dialogues = [dialogue for dialogue in corpus.dialogues if dialogue.annotated]
        runs = (default, preset("best")), (default, Settings("last")), (general, preset("best"))
        scores = (score_model(by, corpus.inventory, dialogues, "head", how) for by, how in runs)
        yield path, default.chosen(), *(f"{s.link.f1:.3f} / {s.labelled.f1:.3f}" for s in scores)


def _choices(loaded):
    """By word counts that were taken without the games that are asked about."""

    def part(name, asked):
        dialogues = loaded[OWN[name]].dialogues
        games = set(sorted({dialogue.game for dialogue in dialogues})[::4])
        return [dialogue for dialogue in dialogues if (dialogue.game in games) == asked]

    profiles = Profiles.of({name: part(name, False) for name in GENRES})
    texts = {name: part(name, True) for name in GENRES}
    for name, whole in (texts | {n: loaded[n].dialogues for n in ("moddp", "scidtb")}).items():
        openings = [replace(d, edus=d.edus[:4]) for d in whole if len(d.edus) >= 4]
        counts = (Counter(profiles.choose([d]).model for d in each) for each in (whole, openings))
        shares = (", ".join(f"{k} {n / c.total():.0%}" for k, n in c.most_common()) for c in counts)
        yield name, profiles.choose(whole).model, *shares


def _speed(loaded):
    """STAC's model on text that none of its folds has seen."""
    quick = load_model("stac")
    for path, count in ((OWN["molweni"], 250), (OWN["minecraft"], 30)):
        corpus, cells, graphs = loaded[path], [], []
        dialogues = corpus.dialogues[:count]
        for model in (replace(quick, thorough=True), quick):
            model.score_many(dialogues)
            start = time.process_time()
            tables = model.score_many(dialogues)
            taken = time.process_time() - start
            cells.append(f"{1000 * taken / sum(len(d.edus) for d in dialogues):.2f}")
            results = decode_many(dialogues, tables, preset("best"), corpus.inventory)
            graphs.append({(k, link) for k, one in enumerate(results) for link in one.links})
        yield path, *cells, f"{len(graphs[0] - graphs[1])} of {len(graphs[0])}"


def main() -> None:
    loaded = {path: formats.load(corpora() / path) for path in (*OWN.values(), *OTHERS)}
    header = "Corpus", "Chosen", "default", "last", "general"
    table("Held-out link / labelled F1", header, _accuracy(loaded))
    header = "Unseen games of", "Together", "Each dialogue", "Its first four EDUs"
    table("The choice of model", header, _choices(loaded))
    header = "Corpus", "Every fold on every pair", "On pairs in doubt", "Links that differ"
    table("Milliseconds an EDU", header, _speed(loaded))


if __name__ == "__main__":
    main()
