from typing import Annotated, Literal

import typer

from discviz.base.direction import without_isolates
from discviz.cli import _shared as shared
from discviz.cli._analysis import trial_of
from discviz.cli._option_groups import DecoderOptions, ParserFile


def command(
    path: shared.PathArgument,
    text: Annotated[
        str, typer.Argument(metavar="PATTERN", help='Such as "label=Comment distance>5".')
    ],
    distribution: Annotated[
        Literal["head", "partial", "full"] | None,
        typer.Option("--distribution", help="Search these links, not the relations themselves."),
    ] = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    *,
    parser: ParserFile,
    skip_bad: shared.SkipOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """List the links that match a pattern, with the speakers and words at their ends.

    A pattern is terms between blanks, all of which must hold: label=Comment,Result,
    relation=coordinating|subordinating, speaker=same|other, turn=same|other, addressed=yes|no,
    direction=forward|backward, distance>5, game=NAME, source=cdu, source.speaker=NAME,
    source.addressee=NAME, target.parents>1, source.act=Offer, target.words="thank you",
    either.regex=^why. Every = may be !=.

    "label=QAP then label=Ack" finds chains: the second link leaves the first one's target.

    A CDU has the speaker, place and words of its head. Over 100,000 chains are refused.

    JSON: `count`, and `links` with `dialogue`, `label`, `source` and `target` (positions from 0),
    `source_id`, `source_name`, `source_speaker`, `source_text` and the same for `target`. A chain
    has its later links under `then`.
    """
    from discviz.analysis.find_links import find_links, lane_dialogues, summary
    from discviz.structure.patterns import parse_pattern

    pattern = parse_pattern(text)
    corpus = shared.open_corpus(path, layer, skip_bad, fields=fields)
    dialogues = list(corpus.dialogues)
    if parser.predictions:
        system = DecoderOptions(distribution=distribution).system()
        study, lineup, _, notes = trial_of(corpus, parser, distribution, system, skip_bad=skip_bad)
        for note in (*study.notes_on_file(lineup), *notes):
            shared.warn(note)
        dialogues = lane_dialogues(study, lineup, lineup.judged)
    pattern.check_on(corpus.inventory, [*corpus.dialogues, *dialogues])
    found = find_links(dialogues, pattern, corpus.inventory, distribution)
    lines = []
    for link in found:
        source, target = map(without_isolates, link.lines)
        lines += [f"{link.dialogue}  {link.label}", f"    {source}", f"  → {target}"]
        for later in link.then:
            lines += [f"  then {later.label}", f"  → {without_isolates(later.lines[1])}"]
    data = {
        "pattern": pattern.text,
        "distribution": distribution,
        "count": len(found),
        "links": [link.as_data() for link in found],
    }
    shared.emit(as_json, data, "\n".join([*lines, f"{summary(pattern, found, dialogues)}."]))
