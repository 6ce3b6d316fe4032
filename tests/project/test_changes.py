from contextlib import closing
from dataclasses import replace

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import NOTE, Link
from discviz.discourse.edits import groups, links, segments
from discviz.project.changes import change_table, corrected_ids
from discviz.project.opening import open_project
from tests.notation import STAC, dialogue
from tests.project.helpers import dialogues, swap

OPENED = dialogue("ABBA", "0>1:QAP 1>2 2>3:Ack")


def table(change):
    with closing(open_project(Corpus((OPENED, dialogue("A", id="e")), STAC))) as project:
        before = dialogues(project)[0]
        swap(project, [before], change(before))
        header, *rows = change_table(project.contents(), project.edited)
    columns = [
        header.index(name) for name in ("dialogue", "change", "before", "after", "unconfirmed")
    ]
    return [tuple(row[column] for column in columns) for row in rows]


def test_the_table_has_a_row_for_each_correction():
    def change(opened):
        after = links.delete(links.relabel(opened, ["r0"], "Result"), ["r2"])
        after = links.set_feature(links.accept(after, [Link(0, 3, "Comment")]), "1", NOTE, "odd")
        return [groups.group(after, ["1", "2"])]

    assert table(change) == [
        ("d", "changed", "2 B: words 1", "2 B: words 1 (Comments: odd)", ""),
        ("d", "added", "", "π1 = 2, 3", ""),
        ("d", "changed", "1 → 2 Question-answer_pair", "1 → 2 Result", ""),
        ("d", "added", "", "1 → 4 Comment", "yes"),
        ("d", "removed", "3 → 4 Acknowledgement", "", ""),
    ]


def test_a_link_deleted_and_made_again_is_no_correction():
    again = links.link(links.delete(OPENED, ["r1"]), "1", "2", "Comment")
    assert corrected_ids([OPENED], again) == frozenset()
    assert corrected_ids([OPENED], links.reverse(OPENED, ["r1"])) == {"r1"}


def test_a_split_does_not_count_the_other_half_as_removed():
    def change(opened):
        first, second = segments.split_dialogue(opened, "2", "rest")
        return first, replace(second, relations=())

    assert table(change) == [
        ("d", "split or merged", "d", "d, rest", ""),
        ("d", "removed", "3 → 4 Acknowledgement", "", ""),
        ("rest", "split or merged", "d", "d, rest", ""),
    ]
