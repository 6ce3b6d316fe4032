"""DISRPT, tables of turns and chats."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.formats import load
from discviz.formats.chat import parse_chat
from discviz.formats.messages import segment
from discviz.formats.tables import csv_text, unguarded
from tests.formats.builders import content, put

WORDS = [
    ("Le", 2, "B-seg"),
    ("pont", 5, "O"),
    ("neuf", 2, "B-seg"),
    ("ici", 3, "O"),
    ("tient", 0, "B-seg"),
    ("Bravo", 5, "B-seg"),
]
CONLLU = (
    "# newdoc_id = doc\n1-2\tLepont"
    + "\t_" * 8
    + "\n"
    + "".join(
        f"{n}\t{form}\t{form.lower()}\tX\tX\t_\t{head}\tdep\t_\tSeg={seg}\n"
        for n, (form, head, seg) in enumerate(WORDS, 1)
    )
)
RELS = (
    "doc\tdir\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\torig_label\tlabel\n"
    'doc\t1<2\t1-2,5\t3-4\tLe pont <*> tient\t"neuf ici\te-elaboration\telab\n'
)


@pytest.mark.parametrize("name", ["x.rels", "x.conllu", ""])
def test_disrpt_joins_an_interrupted_edu_and_keeps_unlinked_ones(tmp_path, name):
    put(tmp_path / "x.rels", RELS.replace("\n", "\r\n"))
    put(tmp_path / "x.conllu", CONLLU)
    (one,) = load(tmp_path / name).dialogues
    texts = [("", "Le pont tient"), ("", "neuf ici"), ("", "Bravo")]
    assert content(one) == (texts, [], [(1, 0, "E-elaboration", False)])
    assert [edu.spans for edu in one.edus] == [((0, 7), (17, 22)), ((8, 16),), ((23, 28),)]
    assert [t.lemma for edu in one.edus for t in edu.tokens if t.heads_edu] == [
        "tient",
        "neuf",
        "bravo",
    ]


def test_relations_without_their_tokens_open_with_a_notice(tmp_path):
    corpus = load(put(tmp_path / "x.rels", RELS))
    assert [edu.text for edu in corpus.dialogues[0].edus] == ["Le pont tient", '"neuf ici']
    assert "x.conllu is missing" in corpus.problems[0].message


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("3-4", "3-9", "line 2: token 9"), ("3-4", "x", "line 2: 'x'"), ("1<2", "<", "line 2: dir")],
)
def test_a_faulty_relation_is_placed_by_its_line(tmp_path, old, new, message):
    put(tmp_path / "x.conllu", CONLLU)
    with pytest.raises(DiscvizError, match=rf"x\.rels: .*{message}"):
        load(put(tmp_path / "x.rels", RELS.replace(old, new)))


@pytest.mark.parametrize(
    "text",
    [
        'dialogue,speaker,text\na,Zoé,"""ore"", R&D?"\na,bo,no\nb,bo,hi\n',
        "\ufeffMy chats;;\r\n\r\nUtterance;SPEAKER ;Dialogue ID\r\n"
        '"""ore"", R&D?";Zoé;a\r\n;;\r\nno;bo;\r\nhi;bo;b',
        'doc\tuser\tmessage\na\tZoé\t"ore", R&D?\na\tbo\tno\nb\tbo\thi',
    ],
)
def test_a_table_of_turns_reads_the_same_however_it_was_saved(tmp_path, text):
    dialogues = load(put(tmp_path / "turns.CSV", text)).dialogues
    said = {d.id: content(d)[0] for d in dialogues}
    assert said == {"a": [("Zoé", '"ore", R&D?'), ("bo", "no")], "b": [("bo", "hi")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,text\nbo,yes, please\n", "line 2: 3 cells under 2 headings"),
        ('speaker,text\nbo,"yes\nal,no\n', "line 2: a quotation mark"),
        ("bo,yes\n", "needs a header row"),
        ("speaker,text\nZoé,hi".encode("latin-1"), "save it as UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(DiscvizError, match=message):
        load(put(tmp_path / "turns.csv", text))


def test_a_stac_table_is_cut_at_ampersands_and_at_rolls_of_the_dice(tmp_path):
    rows = [
        "ID\tEmitter\tText",
        "1\tal\tore?& B\\&B",
        "2\tServer\tbo rolled a 2 and a 5.",
        "3\tbo\tugh",
    ]
    first, second = load(put(tmp_path / "pilot09.soclog.seg.csv", "\n".join(rows))).dialogues
    assert [edu.text for edu in first.edus] == ["ore?", "B&B"]
    assert [edu.event for edu in second.edus] == [True, False]
    assert (second.id, second.game) == ("pilot09_2", "pilot09")


@given(st.text("=+-@\t\r\n' \",a1"))
def test_no_cell_is_a_formula_and_every_cell_can_be_had_back(text):
    ((cell, number),) = csv.reader(io.StringIO(csv_text([[text, -1.5]]), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "@", "-")) or float(cell) < 0
    assert (unguarded(cell), number) == (text, "-1.5")


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}",
        "{}:{}",
        "{}\t{}",
        "{}：{}",
        "12 : {} : {}",
        "3. {}: {}",
        "[09:15] <{}> {}",
        "09:15:02 {}: {}",
        "3/1/24, 9:15 PM - {}: {}",
    ],
)
def test_a_chat_reads_the_same_in_each_common_form(form):
    turns = [("Zoé", "meet at 10:30: ok?"), ("bo_2", "see http://a.example/x :)")]
    text = "\r\n\r\n".join(form.format(*turn) for turn in turns)
    assert content(parse_chat(text, "c"))[0] == turns


def test_a_line_with_no_speaker_continues_the_turn_and_a_title_becomes_a_note():
    one = parse_chat("Friday game\nAnn Lee: two things\nthe first is this: ore\nbo: ok", "c")
    assert one.speakers == ("Ann Lee", "Ann Lee", "bo")
    assert one.features == (("Comments", "Friday game"),)


def test_pasted_text_with_no_speakers_is_a_monologue_but_such_a_file_is_foreign(tmp_path):
    assert content(parse_chat("It rained. We left.", "c"))[0] == [
        ("", "It rained."),
        ("", "We left."),
    ]
    with pytest.raises(DiscvizError, match="not a chat"):
        load(put(tmp_path / "prose.txt", "It rained. We left."))


def test_a_rule_parts_the_dialogues_of_a_chat_file(tmp_path):
    corpus = load(put(tmp_path / "log.txt", "al: hi\r\nbo: yo\r\n---\r\nal: bye"))
    assert [(d.id, len(d.edus)) for d in corpus.dialogues] == [("log_1", 2), ("log_2", 1)]


@pytest.mark.parametrize(
    "cut",
    [
        "any ore?| I pay 2.5 wool! :D",
        "I have some| but I need it",
        "ore, wool and clay",
        "好。|谢谢！",
    ],
)
def test_boundaries_are_proposed_between_sentences_and_clauses(cut):
    assert segment(cut.replace("|", "")) == [piece.strip() for piece in cut.split("|")]


@pytest.mark.parametrize(
    ("name", "link", "warnings"),
    [
        ("fra.sdrt.toy_dev", (1, 0), 0),
        ("fra.dep.toy_dev", (0, 1), 0),
        ("fra.erst.toy_dev", (0, 1), 0),
        ("fra.rst.toy/dev", (0, 1), 0),
        ("dev", (1, 0), 1),
    ],
)
def test_disrpt_links_run_from_parent_to_child_in_each_framework(tmp_path, name, link, warnings):
    put(tmp_path / f"{name}.conllu", CONLLU)
    corpus = load(put(tmp_path / f"{name}.rels", RELS))
    assert content(corpus.dialogues[0])[2][0][:2] == link
    assert ["run backward" in problem.message for problem in corpus.problems] == [True] * warnings
