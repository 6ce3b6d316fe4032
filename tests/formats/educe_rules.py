"""What educe, the reader that STAC's authors wrote, needs of a corpus. Uses no code of ours."""

from lxml import etree

# fmt: off
LABELS = {
    "Acknowledgement", "Alternation", "Background", "Clarification_question", "Comment",
    "Conditional", "Continuation", "Contrast", "Correction", "Elaboration", "Explanation",
    "Narration", "Parallel", "Q-Elab", "Question-answer_pair", "Result",
}
# fmt: on


def spans(root, *types):
    units = (unit for unit in root.iter("unit") if unit.findtext(".//type") in types)
    return [tuple(map(int, unit.xpath(".//singlePosition/@index"))) for unit in units]


def holders(inner, outer):
    return sum(start <= inner[0] and inner[1] <= end for start, end in outer)


def faults(folder):
    found = []
    files = list(folder.rglob("*.aa"))
    assert files
    for path in files:
        game, stage, *layer, _ = path.relative_to(folder).parts
        if path.stem.rpartition("_")[0] != game or len(layer) != (stage != "unannotated"):
            found.append(f"{path.name}: not GAME_PART in the game's folder")
        if not (folder / game / "unannotated" / f"{path.stem}.ac").is_file():
            found.append(f"{path.name}: no text")
        root = etree.parse(path).getroot()
        for relation in root.xpath("relation[.//type != 'Anaphora']"):
            if relation.findtext(".//type") not in LABELS:
                found.append(f"{path.name}: the label {relation.findtext('.//type')}")
            if not relation.findtext(".//feature[@name='Argument_scope']"):
                found.append(f"{path.name}: no Argument_scope")
        turns, dialogues = spans(root, "Turn", "NonplayerTurn"), spans(root, "Dialogue")
        found += (f"{path.name}: turn {t}" for t in turns if holders(t, dialogues) != 1)
        found += (f"{path.name}: EDU {e}" for e in spans(root, "Segment") if holders(e, turns) != 1)
    return found
