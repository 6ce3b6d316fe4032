from dataclasses import replace

from hypothesis import given

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import NOTE, Link, Pin
from discviz.discourse.layers import Layer
from discviz.layout import style
from discviz.layout.contents import contents, speaker_inks
from discviz.layout.describe import describe, same_in_other_lanes
from discviz.layout.picture import Options, Ref
from discviz.workbench.pictures import against, unjudged
from tests.layout.pictures import links_of, picture_of, pictures
from tests.notation import STAC, dialogue

WITH_CDU = dialogue("ABBC", "x=1,2 0>x:Elab 1>2:Cont x>3:QAP")


def shown(picture, **options):
    return contents(picture, Options(**options)).shown


def texts(content):
    return {(edge.source, edge.target): edge.text for edge in content.edges}


def test_errors_differ_in_sign_and_in_line():
    picture = picture_of(dialogue("ABCD", "0>1:QAP 1>2:Ack 2>3:Elab"), "0>1:QAP 1>2:Comm 0>3:Par")
    prediction = shown(picture)[-1]
    assert texts(prediction) == {
        ("0", "1"): "QAP",
        ("1", "2"): "Ack as Comm",
        ("2", "3"): "− Elab",
        ("0", "3"): "+ Par",
    }
    assert len({edge.style.pen[1:] for edge in prediction.edges}) == 4


def test_a_prediction_with_no_gold_is_not_marked_wrong():
    prediction = shown(picture_of(dialogue("AB"), "0>1:QAP", judged=False))[-1]
    assert [(edge.text, edge.style) for edge in prediction.edges] == [("QAP", style.PLAIN)]


def test_what_a_slider_added_glows_and_what_it_dropped_is_struck_out():
    added, removed = frozenset(links_of("1>2")), frozenset(links_of("0>2"))
    picture = picture_of(dialogue("ABC", "0>1"), "0>1 1>2", added=added, removed=removed)
    edges = {edge.ref.link[:2]: edge for edge in shown(picture)[-1].edges}
    assert [pair for pair, edge in edges.items() if edge.flags.changed] == [(1, 2)]
    assert [pair for pair, edge in edges.items() if edge.style.struck] == [(0, 2)]


def test_a_speaker_keeps_one_colour_through_a_game():
    game = tuple(replace(dialogue(who, id=who), game="g") for who in ("ABC", "CDA"))
    layer = Layer("gold", Corpus(game, STAC))
    first, second = (speaker_inks(against(picture_of(each), layer, layer)) for each in game)
    assert (first["A"], first["C"]) == (second["A"], second["C"])
    assert len({second[speaker] for speaker in "CDA"}) == 3
    assert speaker_inks(unjudged(picture_of(game[1]), layer)) == second


def test_pins_and_forbidden_links_are_marked():
    pins = Pin("0", "1"), Pin("0", "2", forbid=True)
    edges = shown(picture_of(replace(dialogue("ABC", "0>1"), pins=pins), "0>1"))[-1].edges
    assert [(e.text, e.flags.pinned) for e in edges] == [("Comm", True), ("× never", False)]


def test_unconfirmed_corrected_and_noted_relations_are_marked():
    annotated = dialogue("ABCD", "0>1 1>2 2>3")
    first, second, third = annotated.relations
    relations = replace(first, by_model=True), second, replace(third, features=((NOTE, "hm"),))
    picture = picture_of(replace(annotated, relations=relations))
    edges = shown(replace(picture, corrected=frozenset({"r1"})))[0].edges
    assert [(e.text, e.flags.corrected, e.flags.note) for e in edges] == [
        ("Comm ?", False, False),
        ("Comm", True, False),
        ("Comm", False, True),
    ]


def test_predicted_cdus_are_judged_by_their_edus():
    gold = dialogue("AABBCC", "x=0,1 y=2,3 0>1 x>y 2>3")
    sdrs = dialogue("AABBCC", "y=0,1 x=4,5 0>1 y>x 4>5")
    prediction = shown(picture_of(gold, "0>1 0>4 4>5", sdrs=sdrs))[-1]
    names = {group.id: group.name for group in prediction.groups}
    assert {group.edus: group.name for group in prediction.groups} == {
        (0, 1): "p1",
        (4, 5): "+ p2",
        (2, 3): "− π2",
    }
    lifted = [(names[e.source], names[e.target]) for e in prediction.edges if e.source in names]
    assert lifted == [("p1", "+ p2")]


def test_the_overlay_is_one_lane_for_each_prediction_with_the_gold_cdus():
    picture = picture_of(WITH_CDU, "0>1")
    picture = replace(picture, predictions=picture.predictions * 2)
    assert [len(content.groups) for content in shown(picture, overlay=True)] == [1, 1]
    assert [content.edges[0].ref.prediction for content in shown(picture)[2:]] == [0, 1]


def test_focus_keeps_only_the_links_of_the_unit_and_of_its_cdus():
    gold, distributed = shown(picture_of(dialogue("ABCD", "x=2,3 0>1 1>x 2>3")), focus="3")
    assert set(texts(gold)) == {("1", "x"), ("2", "3")}
    assert set(texts(distributed)) == {("2", "3")}


def test_a_relation_lights_its_edges_and_their_marks():
    picture = picture_of(WITH_CDU, "0>1:QAP 2>3", "full")
    first, second = Link(0, 1, "Elaboration"), Link(0, 2, "Elaboration")
    assert same_in_other_lanes(picture, Ref("relation", "r0")) == {
        Ref("relation", "r0"),
        Ref("edu", "0"),
        Ref("cdu", "x"),
        Ref("edge", link=first),
        Ref("edge", link=second),
        Ref("predicted", link=first._replace(label="Question-answer_pair")),
        Ref("predicted", link=second),
    }


def test_an_edge_says_which_relation_it_came_from():
    picture = picture_of(WITH_CDU, distribution="full")
    edge = Ref("edge", link=Link(0, 2, "Elaboration"))
    assert "full distribution from the relation 1 “words 0” → CDU π1" in describe(picture, edge)[-1]
    assert Ref("relation", "r0") in same_in_other_lanes(picture, edge)


@given(pictures())
def test_everything_drawn_can_be_described_and_lit(picture):
    refs = [thing.ref for content in shown(picture) for thing in (*content.groups, *content.edges)]
    for ref in [Ref("edu", "0"), *refs]:
        assert describe(picture, ref)[0]
        assert ref in same_in_other_lanes(picture, ref)
