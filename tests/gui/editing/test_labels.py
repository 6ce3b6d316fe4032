"""The inventory editor, changing many links at once, and choosing a file's fields."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import discviz
from discviz.decoding.rules import parse_rule
from discviz.discourse.dialogue import NOTE, Pin
from discviz.discourse.edits import links
from discviz.formats.inventory import load_inventory
from discviz.gui.common import choose as choosing
from discviz.gui.lanes.label_dialog import LabelDialog
from discviz.project.exporting import read_corpus
from tests.formats.builders import glozz, put
from tests.gui.driving import choose, click, predicted, preview_in


def labels(dialogues):
    return [one.label for dialogue in dialogues for one in dialogue.relations]


def editor(window):
    window.commands["labels.edit"].trigger()
    return next(each for each in window.children() if hasattr(each, "into") and each.isVisible())


def select(dialog, name):
    (item,) = dialog.list.findItems(name, Qt.MatchFlag.MatchExactly)
    dialog.list.scrollToItem(item)
    click(dialog.list.viewport(), dialog.list.visualItemRect(item).center())


def rename(dialog, name):
    dialog.lines["name"].selectAll()
    QTest.keyClicks(dialog.lines["name"], name)


def accept(dialog):
    click(dialog.buttons.button(dialog.buttons.StandardButton.Ok))


def merge(window, name, into):
    dialog = editor(window)
    select(dialog, name)
    choose(dialog.into, into)
    click(dialog.merge)
    accept(dialog)


def test_a_renamed_label_reaches_links_pins_rules_and_scores_in_one_step(desk, qtbot):
    space = desk.space
    space.edit("pin", links.toggle_pins(space.dialogue, [Pin("raw:0", "raw:1", "Result")]))
    space.set_settings(space.settings.with_rules([parse_rule("weigh(label=Result)=0.5")]))
    before = space.document.corrected(), space.settings
    dialog = editor(desk.window)
    select(dialog, "Result")
    rename(dialog, "Effect")
    accept(dialog)
    stored = read_corpus(space.document.project.path)
    assert labels(stored.dialogues) == ["Effect", "Explanation"]
    assert stored.dialogues[0].pins[0].label == "Effect"
    assert [str(rule) for rule in space.settings.rules] == ["weigh(label=Effect)=0.5"]
    assert predicted(qtbot, desk.window)[0].label == "Effect"
    assert space.document.state("begun") == "untouched"
    space.document.undo()
    assert (space.document.corrected(), space.settings) == before
    assert read_corpus(space.document.project.path).dialogues == before[0].dialogues


def test_merged_labels_add_their_scores_and_undo_tells_them_apart(desk, qtbot):
    space = desk.space
    space.go("begun")
    space.edit("relabel", links.relabel(space.dialogue, ["begun:r1"], "Contrast"))
    merge(desk.window, "Contrast", "Result")
    assert labels(space.document.dialogues) == ["Result", "Result"]
    scores = space.system.scorer(space.layers).table(space.dialogue)
    assert dict(scores.ranked_labels(0, 1)) == pytest.approx({"Comment": 0.6, "Result": 0.4})
    merge(desk.window, "Explanation", "Result")
    assert space.document.state("begun") == "untouched"
    space.document.undo()
    space.document.undo()
    assert labels(read_corpus(space.document.project.path).dialogues) == ["Result", "Contrast"]


def test_a_new_label_stands_for_no_name_that_it_had_in_passing(desk):
    dialog = editor(desk.window)
    for name in ("Joke", "Aside"):
        click(dialog.add)
        assert dialog.lines["name"].text() == "New_label"
        for typed in (f"{name}s", name):
            rename(dialog, typed)
            QTest.keyClick(dialog.lines["name"], Qt.Key.Key_Tab)
            assert dialog.aliases.text() == "no other name"
            dialog.lines["name"].setFocus()
    accept(dialog)
    assert [(it.name, it.aliases) for it in desk.space.inventory.labels[-2:]] == [
        ("Joke", ()),
        ("Aside", ()),
    ]


def test_a_name_that_is_taken_is_refused_and_the_dialog_stays(desk):
    dialog = editor(desk.window)
    select(dialog, "Result")
    rename(dialog, "comment")
    accept(dialog)
    assert dialog.isVisible()
    assert "stands for Comment" in dialog.message.text()


def test_the_models_labels_are_mapped_to_a_new_one(open_window, tmp_path, monkeypatch, qtbot):
    window = open_window(put(tmp_path / "a.txt", "al: any ore?\nbo: no\nal: ok"))
    mine = put(tmp_path / "mine.json", json.dumps(["Other"]))
    monkeypatch.setattr(choosing, "existing", lambda *_: mine)
    monkeypatch.setattr(choosing, "new", lambda *_: tmp_path / "saved.json")
    window.commands["labels.load"].trigger()
    dialog = editor(window)
    click(dialog.add)
    rename(dialog, "Answer")
    click(dialog.map)
    mapping = dialog.findChild(LabelDialog)
    choose(mapping.boxes["questionanswerpair"], "Answer")
    accept(mapping)
    click(dialog.save)
    accept(dialog)
    assert predicted(qtbot, window)[0].label == "Answer"
    assert load_inventory(tmp_path / "saved.json") == window.workspace.inventory
    assert window.workspace.inventory["Answer"].aliases == ("Question-answer_pair",)
    parsed = discviz.parse(read_corpus(window.workspace.document.project.path), cdus=True)
    assert "Answer" in labels(parsed.dialogues)


def test_a_glozz_export_has_the_new_names_in_its_links_and_its_model(open_window, tmp_path):
    for suffix, content in zip(("aa", "ac"), glozz(), strict=True):
        put(tmp_path / f"in/g/discourse/GOLD/g_1.{suffix}", content)
    types = '<type name="Elaboration"/><type name="question_answer_pair"/><type name="Comment"/>'
    model = f"<annotationModel><units/><relations>{types}</relations></annotationModel>"
    put(tmp_path / "in/g/g.aam", model)
    window = open_window(tmp_path / "in")
    dialog = editor(window)
    select(dialog, "Question-answer_pair")
    rename(dialog, "Reply")
    accept(dialog)
    discviz.save(window.workspace.document.corrected(), tmp_path / "out", "glozz")
    assert labels(discviz.load(tmp_path / "out").dialogues).count("Reply") == 2
    for path in tmp_path.glob("out/**/*.aam"):
        assert ('"Reply"' in path.read_text(), "nswer_pair" in path.read_text()) == (True, False)
    assert "<type>Reply</type>" in (tmp_path / "out/g/discourse/discviz/g_1.aa").read_text()


@pytest.fixture
def finder(desk):
    """Blind, on two dialogues with the links 1 → 2 Result and 2 → 3 Explanation."""
    first = links.link(desk.space.dialogue, "raw:0", "raw:1", "Result")
    first = links.link(first, "raw:1", "raw:2", "Explanation")
    first = links.set_feature(first, first.relations[1].id, NOTE, "Not sure")
    desk.space.edit("link", links.set_feature(first, "raw:4", NOTE, "sure? not at all"))
    desk.space.set_blind(True)
    desk.press("Ctrl+Shift+F")
    return desk.dialog


def test_the_ticked_links_are_relabelled_in_one_step(desk, finder):
    QTest.keyClicks(finder.pattern.line, "distance=1")
    choose(finder.label, "Comment")
    cell = finder.view.visualRect(finder.found.index(3, 0))
    click(finder.view.viewport(), QPoint(cell.left() + 8, cell.center().y()))
    click(finder.view.viewport(), finder.view.visualRect(finder.found.index(2, 3)).center())
    assert (desk.space.dialogue.id, desk.space.selection[0].id) == ("begun", "begun:r0")
    assert [finder.found.index(row, 2).data() for row in range(4)] == [*["Comment"] * 3, ""]
    click(finder.apply)
    stored = read_corpus(desk.space.document.project.path)
    assert labels(stored.dialogues) == [*["Comment"] * 3, "Explanation"]
    assert not finder.apply.isEnabled()
    desk.space.document.undo()
    assert labels(desk.space.document.dialogues) == ["Result", "Explanation"] * 2
    assert finder.apply.text() == "&Relabel 3 links"


@pytest.mark.parametrize(
    ("change", "left", "found"),
    [
        ("Reverse", ["1 → 2 Result", "3 → 2 Explanation"], 2),
        ("Delete", ["1 → 2 Result"], 1),
        ("Remove", ["1 → 2 Result", "2 → 3 Explanation"], 0),
    ],
)
def test_notes_are_found_by_their_words(desk, finder, change, left, found):
    QTest.keyClicks(finder.words, "SURE not")
    assert [match.kind for match in finder.found.rows] == ["edu", "relation"]
    choose(finder.change, change)
    click(finder.apply)
    assert (desk.links, len(finder.found.rows)) == (left, found)


def test_relabelling_leaves_no_twins_and_confirms_no_link_of_the_models(desk, finder):
    twin = links.link(desk.space.dialogue, "raw:0", "raw:1", "Comment")
    desk.space.edit("link", links.accept(twin, [(3, 4, "Result")]))
    QTest.keyClicks(finder.pattern.line, "label=Result")
    choose(finder.label, "Comment")
    click(finder.apply)
    assert desk.links == ["1 → 2 Comment", "2 → 3 Explanation", "4 → 5 Comment?"]


def test_the_fields_of_an_unknown_file_are_asked_for_once(new_window, open_window, tmp_path):
    path = put(tmp_path / "a.csv", "room,who,said\na,al,any ore at all? I pay\nb,bo,not me")
    window = new_window()
    window.files.open(path)
    dialog = preview_in(window)
    choose(dialog.fields.boxes["dialogue"], "room")
    choose(dialog.fields.boxes["speaker"], "who")
    assert [dialog.messages.item(1, n).text() for n in (0, 2, 3)] == ["b", "bo", "not me"]
    click(dialog.fields.cut, QPoint(8, dialog.fields.cut.height() // 2))
    click(dialog.open_button)
    assert window.workspace.dialogue.speakers == ("al", "al")
    window.workspace.close()
    assert [one.id for one in open_window(path).workspace.document.dialogues] == ["a", "b"]


def test_other_fields_can_be_chosen_later_and_for_an_added_file(open_window, tmp_path, monkeypatch):
    def answer(**fields):
        dialog = preview_in(window)
        if dialog.fields_button.isVisible():
            click(dialog.fields_button)
        for role, name in fields.items():
            choose(dialog.fields.boxes[role], name)
        click(dialog.open_button)

    rows = "room,who,text\na,al,any ore at all\na,bo,not me\nb,cy,whose turn is it"
    window = open_window(put(tmp_path / "a.csv", rows))
    space = window.workspace
    space.edit("link", links.link(space.dialogue, "a:0", "a:1", "Comment"))
    window.commands["file.fields"].trigger()
    answer(speaker="who")
    assert (space.dialogue.speakers, labels([space.dialogue])) == (("al", "bo", "cy"), ["Comment"])
    more = put(tmp_path / "more.json", json.dumps([{"by": "dee", "words": "I am late today"}]))
    monkeypatch.setattr(choosing, "several", lambda *_: [more])
    window.commands["file.add"].trigger()
    answer(speaker="by")
    assert space.document.dialogues[-1].speakers == ("dee",)


def test_a_renaming_outlasts_a_change_of_the_source_and_makes_no_conflict(desk, chats, open_window):
    desk.space.go("begun")
    desk.space.edit("link", links.link(desk.space.dialogue, "begun:0", "begun:3", "Result"))
    merge(desk.window, "Result", "Comment")
    desk.space.close()
    chats.write_text(chats.read_text().replace("thanks", "thanks a lot"))
    document = open_window(chats).workspace.document
    assert document.dialogues[1].edus[-1].text == "thanks a lot"
    assert labels(document.dialogues) == ["Comment", "Explanation", "Comment"]
