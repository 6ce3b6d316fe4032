import math
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import NOTE, Link
from discviz.formats import load
from discviz.layout.figures import figure
from discviz.layout.graph import GraphBuilder
from discviz.layout.graphviz import place
from discviz.layout.panes import Panes
from discviz.layout.picture import Options, Ref
from discviz.layout.shapes import Area, Path, Rect, TextLine
from discviz.layout.style import BODY
from discviz.layout.text import estimate, one_line, wrap
from discviz.layout.transcript import TranscriptBuilder
from discviz.workbench.pictures import annotated
from tests.layout.pictures import OPTIONS, dialogues, picture_of, pictures, predictions
from tests.notation import dialogue

EVERYWHERE = Area(-math.inf, -math.inf, math.inf, math.inf)
VIEWS = ["transcript", "graph"]


def scene_of(picture, options=Options()):  # noqa: B008
    view = GraphBuilder if options.view == "graph" else TranscriptBuilder
    return view(estimate).scene(picture, options)


def lanes_of(scene):
    return [column for column in scene.columns if column.content]


def area_of(shape):
    if isinstance(shape, Rect):
        return shape.area
    if isinstance(shape, Path):
        return Area.of(shape.points())
    width = estimate(shape.text, shape.font)
    return Area.around((shape.left(estimate) + width / 2, shape.y), width, 10)


def assert_readable(scene):
    """No label, EDU or CDU name covers another, and all of a lane is inside it."""
    for column in lanes_of(scene):
        units, routes = column.strip.within(EVERYWHERE)
        for first, second in combinations([*units, *routes], 2):
            assert not first.handle.meets(second.handle), (first.ref, second.ref)
    for column in scene.columns:
        for shape in column.strip.shapes(EVERYWHERE):
            left, top, right, bottom = area_of(shape)
            assert min(left, top, column.width - right, scene.height - bottom) > -1.5, shape


def nodes_of(scene, picture, lane=-1):
    layer = scene.columns[lane].strip
    return [layer.item(Ref("edu", edu.id)).handle for edu in picture.dialogue.edus]


@settings(max_examples=150)
@given(pictures(), OPTIONS)
def test_nothing_overlaps_or_leaves_its_lane(picture, options):
    assert_readable(scene_of(picture, options))


@given(pictures(), st.sampled_from([300, 600, 850]))
def test_nothing_overlaps_in_graphs_squeezed_into_a_window(picture, width):
    steps = GraphBuilder(estimate).steps(picture, Options("graph"), width)
    assert_readable(replace(next(filter(None, steps)), height=math.inf))


@given(pictures(), OPTIONS)
def test_no_two_texts_of_a_figure_overlap(picture, options):
    page = figure(picture, options)
    texts = [
        (area_of(shape).moved(x, y), shape.text)
        for x, y, shapes, _ in page.parts
        for shape in shapes
        if isinstance(shape, TextLine) and shape.text
    ]
    for (first, one), (second, other) in combinations(texts, 2):
        assert not first.meets(second), (one, other)
    assert all(Area(0, 0, page.width, page.height).holds(area[2:]) for area, _ in texts)


@given(pictures(), st.sampled_from(VIEWS))
def test_every_link_with_an_end_here_is_drawn_once(picture, view):
    gold, *distributed, predicted = lanes_of(scene_of(picture, Options(view)))
    annotated = picture.dialogue
    units = {*annotated.position, *annotated.cdu_by_id}
    assert sorted(route.ref.id for route in gold.strip.routes) == sorted(
        r.id for r in annotated.relations if r.source in units or r.target in units
    )
    edges = [sorted(route.ref.link for route in lane.strip.routes) for lane in distributed]
    assert edges == ([sorted(picture.graph)] if annotated.cdus else [])
    drawn = [route.ref.link for route in predicted.strip.routes]
    assert all(drawn.count(mark.link) == 1 for mark in picture.predictions[0].marks)


@given(pictures())
def test_no_line_of_the_transcript_passes_under_a_label_on_another_level(picture):
    for column in lanes_of(scene_of(picture)):
        for route, other in combinations(column.strip.routes, 2):
            if route.handle.top != other.handle.top:
                for line, label in ((route, other), (other, route)):
                    legs = [Area.of(leg) for leg in pairwise(line.points)]
                    upright = [leg for leg in legs if 0 in (leg.width, leg.height)]
                    assert not any(label.handle.grown(-0.6).meets(leg) for leg in upright)


@given(st.data(), dialogues(), OPTIONS)
def test_no_prediction_moves_an_edu(data, annotated, options):
    options = replace(options, edus=None)
    first, second = (picture_of(annotated, data.draw(predictions(annotated))) for _ in "ab")
    view = (GraphBuilder if options.view == "graph" else TranscriptBuilder)(estimate)
    before = nodes_of(view.scene(first, options), first)
    assert nodes_of(view.scene(second, options), second) == before


@given(st.lists(pictures(), min_size=2, max_size=3), OPTIONS)
def test_a_layout_does_not_depend_on_what_was_shown_before(sequence, options):
    view = (GraphBuilder if options.view == "graph" else TranscriptBuilder)(estimate)
    last = sequence[-1]
    edited = replace(last.dialogue, relations=last.dialogue.relations[1:])
    for picture in [*sequence, picture_of(edited, []), replace(last, corrected=frozenset("0"))]:
        if options.view == "graph":
            view.release()
        kept, fresh = view.scene(picture, options), scene_of(picture, options)
        for one, other in zip(kept.columns, fresh.columns, strict=True):
            assert list(one.strip.shapes(EVERYWHERE)) == list(other.strip.shapes(EVERYWHERE))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("change", [{"features": ((NOTE, "hm"),)}, {"event": True}])
def test_a_change_to_an_edu_that_leaves_its_size_alone_is_drawn(view, change):
    before = dialogue("AB", "0>1")
    after = replace(before, edus=(replace(before.edus[0], **change), before.edus[1]))
    layout = (GraphBuilder if view == "graph" else TranscriptBuilder)(estimate)

    def shapes(scene):
        return [list(column.strip.shapes(EVERYWHERE)) for column in scene.columns]

    old = shapes(layout.scene(picture_of(before), Options(view)))
    new = shapes(layout.scene(picture_of(after), Options(view)))
    assert old != new == shapes(scene_of(picture_of(after), Options(view)))


def test_no_predicted_cdu_moves_an_edu():
    gold = dialogue("AAABBC", "x=0,1 0>1 x>3 3>4")
    first, second = (
        picture_of(gold, "0>1 0>3 4>5", sdrs=dialogue("AAABBC", annotation))
        for annotation in ("0>1", "x=0,1,2 y=4,5 0>1 x>3 4>5")
    )
    assert nodes_of(scene_of(first), first, 1) == nodes_of(scene_of(second), second, 1)


def test_a_row_grows_to_give_each_parent_a_level():
    scene = scene_of(picture_of(dialogue("ABCDE", "0>4 1>4 2>4 3>4")))
    row = scene.columns[0].strip.item(Ref("edu", "4")).bounds
    labels = [route.handle for route in scene.columns[1].strip.routes]
    assert len({label.top for label in labels}) == 4
    assert all(row.top <= label.top and label.bottom <= row.bottom for label in labels)


def test_labels_that_share_a_level_name_their_sources():
    scene = scene_of(picture_of(dialogue("ABCDE", "3>4"), "0>4 1>4 2>4 3>4"))
    texts = {route.text for route in scene.columns[-1].strip.routes}
    assert texts == {"+ Comm (1)", "+ Comm (2)", "+ Comm (3)", "Comm"}


@given(st.data(), dialogues())
def test_a_dropped_label_never_takes_the_place_of_a_live_one(data, annotated):
    links, dropped = (data.draw(predictions(annotated)) for _ in "ab")
    pairs = {link[:2] for link in links}
    removed = frozenset(link for link in dropped if link[:2] not in pairs)

    def live_labels(**fields):
        routes = scene_of(picture_of(annotated, links, **fields)).columns[-1].strip.routes
        live = (route for route in routes if not route.edge.style.struck)
        # A label with a leader stands beyond the tracks, of which a dropped link takes one.
        return {r.ref: (r.text, r.handle.top, r.leader is None and r.handle) for r in live}

    assert live_labels(removed=removed) == live_labels()


def test_a_cdu_has_ports_of_its_own():
    scene = scene_of(picture_of(dialogue("ABCCDE", "x=2,3 0>x 0>2 x>5 3>5")))
    into_cdu, into_edu, from_cdu, from_edu = (
        scene.columns[1].strip.item(Ref("relation", f"r{i}")).points for i in range(4)
    )
    box = scene.columns[1].strip.item(Ref("cdu", "x")).bounds
    assert into_cdu[-1][0] == box.right > into_edu[-1][0]
    assert into_cdu[-1][1] < into_edu[-1][1] - 10
    assert from_cdu[0][1] > from_edu[0][1] + 3


@pytest.mark.parametrize("view", VIEWS)
def test_a_cdu_holds_its_members_and_no_other(view):
    picture = picture_of(dialogue("ABCDE", "x=0,1 y=x,3 0>1 x>2 x>3 3>4"))
    scene = scene_of(picture, Options(view, lanes=("gold",)))
    outlines = scene.columns[-1].strip.item(Ref("cdu", "y")).outlines
    held = [any(o.area.holds(node.centre) for o in outlines) for node in nodes_of(scene, picture)]
    assert held == [True, True, False, True, False]


def test_subordination_goes_down_and_coordination_across():
    picture = picture_of(dialogue("ABC", "0>1:QAP 1>2:Cont"))
    question, answer, sequel = nodes_of(scene_of(picture, Options("graph")), picture)
    assert answer.top > question.bottom
    assert sequel.centre[1] == answer.centre[1]
    assert sequel.left > answer.right


def test_graphviz_is_asked_nothing_new_about_a_new_prediction():
    asked = set()
    graphs = GraphBuilder(estimate, lambda request: asked.add(request) or place(request))
    annotated = dialogue("ABCD", "x=1,2 0>x 1>2 x>3")
    for predicted in ("0>1", "0>3:QAP 1>3 2>1"):
        picture = picture_of(annotated, predicted)
        scene = graphs.scene(picture, Options("graph"))
        assert nodes_of(scene, picture, 1) == nodes_of(scene, picture, 2)
    assert len(asked) == 2


def test_room_that_was_made_for_a_prediction_does_not_outlast_the_edus():
    graphs = GraphBuilder(estimate)
    graphs.scene(picture_of(dialogue("ABC"), "0>2"), Options("graph"))
    merged = picture_of(dialogue("AB"), "0>1")
    upper, lower = nodes_of(graphs.scene(merged, Options("graph")), merged)
    assert upper.bottom < lower.top


def test_a_predicted_link_has_room_for_its_label_on_its_line():
    picture = picture_of(dialogue("ABCDE", "0>1:Cont 1>2:Cont 2>3:Cont"), "0>2 0>3 1>3:QAP 0>4 3>4")
    lane = scene_of(picture, Options("graph")).columns[-1].strip
    assert all(route.distance(route.handle.centre) < 2 for route in lane.routes)


def test_a_prediction_in_its_own_layout_follows_its_own_labels():
    picture = picture_of(dialogue("AB", "0>1:QAP"), "0>1:Cont")
    shared, own = (scene_of(picture, Options("graph", own_layouts=flag)) for flag in (False, True))
    for scene, lane, across in ((shared, 1, False), (own, 0, False), (own, 1, True)):
        first, second = nodes_of(scene, picture, lane)
        assert (first.top == second.top) == across


def test_a_long_run_of_coordination_wraps_to_fit_its_pane():
    run = dialogue("AB" * 10, " ".join(f"{i}>{i + 1}:Cont" for i in range(19)))
    steps = GraphBuilder(estimate).steps(picture_of(run, ""), Options("graph"), 795)
    assert Panes(next(filter(None, steps)), (795, 600), None).breadth == 0


def test_text_wraps_so_that_three_lanes_fit_a_small_window():
    annotated = dialogue("ABC", "0>1:QAP 0>2:Ack")
    edus = tuple(replace(edu, text="a long remark " * 9) for edu in annotated.edus)
    picture = picture_of(replace(annotated, edus=edus), "0>1:Q-Elab 1>2")
    assert TranscriptBuilder(estimate).scene(picture, Options(), 850).width <= 850


@given(st.text(), st.integers(30, 300))
def test_wrapping_keeps_every_character_and_fits(text, width):
    lines = wrap(text, width, BODY, estimate)
    assert "".join(lines).replace(" ", "") == one_line(text).replace(" ", "")
    assert all(estimate(line, BODY) <= width for line in lines)


@pytest.mark.parametrize("view", VIEWS)
def test_the_longest_stac_dialogue_can_be_read_under_full_distribution(corpora, view):
    longest = max(load(corpora / "stac-glozz").dialogues, key=lambda one: len(one.edus))
    last = [Link(i, i + 1, "Q-Elab") for i in range(len(longest.edus) - 1)]
    assert len(longest.edus) == 158
    assert_readable(scene_of(picture_of(longest, last, "full"), Options(view)))


def test_a_dense_prediction_is_refused_by_the_graph_view_alone():
    every = " ".join(f"{i}>{j}" for i, j in combinations(range(26), 2))
    dense = picture_of(dialogue("AB" * 13, "0>1"), every)
    with pytest.raises(DiscvizError, match="325 links among 26 EDUs"):
        scene_of(dense, Options("graph"))
    assert scene_of(dense, Options("graph", edus=range(3))).columns
    assert scene_of(dense).columns


def test_links_too_long_for_graphviz_are_drawn_all_the_same():
    fan = " ".join(f"{i}>{i + 1}:Elab 0>{i + 2}:Elab" for i in range(98))
    long = picture_of(dialogue("AB" * 50, f"{fan} 98>99:Elab"))
    assert len(scene_of(long, Options("graph")).columns[0].strip.routes) == 197


def test_the_densest_real_graph_is_within_the_limits(corpora):
    corpus = load(corpora / "minecraft-glozz")
    densest = next(d for d in corpus.dialogues if d.id == "C6-B12-A26")
    asked, options = [], Options("graph", lanes=("distributed",))
    picture = annotated(densest, corpus.inventory, "full")
    list(GraphBuilder(estimate, asked.append).steps(picture, options))
    assert len(asked[0].arcs) == 1103


def test_a_row_is_hit_across_its_whole_column_though_its_words_are_short():
    picture = picture_of(dialogue("AB", "0>1"))
    scene = TranscriptBuilder(estimate).scene(picture, Options(), 2000)
    text, ref = scene.columns[0], Ref("edu", picture.dialogue.edus[1].id)
    assert text.width > text.strip.width + 10
    y = text.strip.item(ref).bounds.centre[1]
    assert scene.item_at((text.width - 2, y))[1].ref == ref
