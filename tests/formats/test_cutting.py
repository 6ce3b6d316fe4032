"""Cutting chats into dialogues, and the times that it goes by."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import discviz
from discviz.base.errors import DiscvizError
from discviz.cli import main
from discviz.formats import load
from discviz.formats.cutting import proposed_cut
from discviz.formats.times import pause_in_words, pauses
from tests.formats.builders import flat, put
from tests.formats.test_chats import CASES


def cut(path, rule):
    corpus = load(path, fields={"dialogues_by": rule})
    return {one.id: " ".join(edu.text for edu in one.edus) for one in corpus.dialogues}, corpus


def telegram(folder, sent):
    """Each message is its minute, its parent and its words."""
    rows = [
        {
            "id": number,
            "date": f"2024-03-{4 + minute // 1440:02}T{minute // 60 % 24:02}:{minute % 60:02}:00",
            "from": "al",
            "from_id": "u",
            "text": words,
            "reply_to_message_id": parent,
        }
        for number, (minute, parent, words) in enumerate(sent)
    ]
    return put(folder / "a.json", json.dumps({"name": "c", "messages": rows}))


@pytest.mark.parametrize(
    ("stamps", "pause"),
    [
        (["23:50", "00:20"], "30 min"),
        (["12:50", "01:20"], "30 min"),
        (["09:16", "09:15"], "0 min"),
        (["11:50 AM", "12:20 PM"], "30 min"),
        (["5/3/24, 11:50\xa0p.\xa0m.", "6/3/24, 2:55 a. m."], "at least 3 h"),
        (["5/3/24, 23:50", "6/3/24, 02:55", "13/3/24, 09:00"], "3 h"),
        (["3/31/24, 9:00 PM", "4/3/24, 9:00 PM"], "3 days"),
        (["24/03/05 21:00", "24/03/06 21:00", "24/03/30 21:00"], "at least 24 h"),
        (["2024/3/5 上午9:00", "2024/3/5 晚上9:00"], "12 h"),
        (["[5/3/24, 9.16.02 PM]", "[5/3/24, 9.46.02 PM]"], "30 min"),
        (["2024-03-31T01:50:00.1230000+01:00", "2024-03-31T03:20:01.0000000+02:00"], "30 min"),
        (["Mar 05 23:00:00", "Mar 07 01:00:00"], "26 h"),
        (["25-Mar-21 07:29 PM", "01-Apr-21 07:29 PM"], "7 days"),
    ],
)
def test_a_pause_is_read_from_stamps_as_they_are_written(stamps, pause):
    assert pause_in_words(pauses(stamps)[1]) == pause


def test_minutes_and_seconds_are_not_taken_for_a_clock():
    assert pauses(["00:10", "20:00", "45:00"]) == [None] * 3


@pytest.mark.parametrize(
    ("rule", "dialogues"),
    [
        ("gap=30m", {"c_1": "a b c", "c_2": "d e", "c_3": "f g"}),
        ("day", {"c_2024-03-04": "a b c d e", "c_2024-03-05": "f g"}),
        ("thread", {"c_thread1": "a c g", "c_unthreaded": "b f", "c_thread2": "d e"}),
        ("size=4", {"c_1": "a b c", "c_2": "d e f g"}),
        (
            "Day, size=3",
            {"c_2024-03-04_1": "a b c", "c_2024-03-04_2": "d e", "c_2024-03-05": "f g"},
        ),
        ("none", {"c": "a b c d e f g"}),
    ],
)
def test_each_rule_cuts_around_replies_and_counts_those_it_cuts(tmp_path, rule, dialogues):
    minutes, parents = [0, 1, 90, 1430, 1445, 1600, 1601], [None, None, 0, None, 3, None, 0]
    found, corpus = cut(telegram(tmp_path, zip(minutes, parents, "abcdefg", strict=True)), rule)
    assert (found, corpus.problems) == (dialogues, ())
    assert corpus.account.get("cut", 0) == (rule not in ("thread", "none"))
    assert dict(corpus.dialogues[-1].edus[-1].context)["Reply_to"] in ("0", "3")


@given(
    st.lists(
        st.tuples(st.integers(0, 900), st.none() | st.integers(0, 20), st.integers(1, 3)),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(["gap=30m", "day", "thread", "size=5", "gap=2h,size=5", "thread,size=5"]),
)
def test_no_cut_loses_or_parts_a_message_or_forgets_a_reply(tmp_path_factory, steps, rule):
    sent, minute = [], 0
    for number, (pause, parent, edus) in enumerate(steps):
        minute += pause
        earlier = parent if parent is not None and parent < number else None
        sent.append((minute, earlier, "\n".join([str(number)] * edus)))
    path = telegram(tmp_path_factory.getbasetemp(), sent)
    corpus = load(path, fields={"dialogues_by": rule})
    numbers = [[int(edu.text) for edu in one.edus] for one in corpus.dialogues]
    assert all(own == sorted(own) for own in numbers)
    assert sum(map(len, numbers)) == sum(edus for *_, edus in steps)
    assert sorted(n for own in numbers for n in set(own)) == [*range(len(steps))]
    assert "size" not in rule or max(map(len, numbers)) <= 5
    place = {number: index for index, own in enumerate(numbers) for number in own}
    parted = [
        place[n] != place[parent] for n, (_, parent, _) in enumerate(sent) if parent is not None
    ]
    assert corpus.account.get("cut", 0) == sum(parted)
    assert corpus.account.get("linked", 0) == len(parted) - sum(parted)
    assert rule != "thread" or not any(parted)


def test_joins_and_quits_do_not_fill_a_pause(tmp_path):
    lines = "13:00 <al> a", "13:20 -!- bo has joined", "13:40 <bo> b"
    found, _ = cut(put(tmp_path / "a.log", "\n".join(lines)), "gap=30m")
    assert found == {"a_1": "a bo has joined", "a_2": "b"}


def test_irssi_says_its_days_apart_from_its_times(tmp_path):
    lines = "--- Log opened Mon Mar 04 10:00:00 2024", "10:00 <al> a"
    lines += "--- Day changed Thu Mar 07 2024", "10:05 <bo> b"
    path = put(tmp_path / "a.log", "\n".join(lines))
    assert [*cut(path, "day")[0]] == ["a_2024-03-04", "a_2024-03-07"]
    assert len(cut(path, "gap=2d")[0]) == 2


def test_a_slack_channel_is_cut_as_a_whole_and_its_threads_stay_together():
    found, _ = cut(CASES / "slack-export", "gap=2h")
    assert [*found] == ["camp_1", "camp_2"]
    assert found["camp_1"].endswith("I do")
    assert [*cut(CASES / "slack-export", "size=40")[0]] == ["camp"]


def test_a_table_is_cut_by_its_column_of_times(tmp_path):
    path = put(tmp_path / "a.csv", "time,speaker,text\n13:00,al,a\n14:00,bo,b")
    assert cut(path, "gap=1h")[0] == {"a_1": "a", "a_2": "b"}


@pytest.mark.parametrize(
    ("name", "text", "rule", "warning"),
    [
        ("a.txt", "al: a\nbo: b", "gap=1h", "it has no times"),
        ("a.txt", "al: a\nbo: b", "thread", "it has no replies"),
        ("a.txt", "3/5/24, 23:55 - al: a\n4/5/24, 00:05 - bo: b", "gap=1h", "or the month first"),
        ("a.json", [flat()], "size=1", "only chats without annotation"),
    ],
)
def test_a_cut_that_cannot_be_made_is_pointed_out(tmp_path, name, text, rule, warning):
    with pytest.warns(UserWarning, match=warning):
        assert len(discviz.load(put(tmp_path / name, text), dialogues_by=rule).dialogues) == 1


def test_a_chat_too_long_for_one_dialogue_is_refused_with_the_remedy(tmp_path):
    path = put(tmp_path / "a.txt", "al: hi\n" * 5001)
    with pytest.raises(DiscvizError, match=r"the limit is 5,000; .*--dialogues-by size=60"):
        load(path)
    assert len(cut(path, "size=60")[0]) == 84


@pytest.mark.parametrize("rule", ["gap=30", "size=0", "week", "size=40,", "none,day"])
def test_a_mistyped_rule_is_refused(rule):
    with pytest.raises(DiscvizError, match="cannot be cut by"):
        discviz.load(CASES / "irc.log", dialogues_by=rule)


@pytest.mark.parametrize(
    ("message", "count", "rule"),
    [
        (lambda n: (n * 60, None), 50, "none"),
        (lambda n: (n, None), 200, "size=60"),
        (lambda n: (n + n // 20 * 45, None), 200, "gap=30m,size=60"),
        (lambda n: (n * 40 + n // 20 * 600, None), 200, "gap=2h,size=60"),
        (lambda n: (n, n - 2 if n % 10 > 1 else None), 200, "thread,size=60"),
    ],
)
def test_the_proposed_cut_suits_the_chat(tmp_path, message, count, rule):
    assert (
        proposed_cut(load(telegram(tmp_path, [(*message(n), "ok") for n in range(count)]))) == rule
    )


def test_the_real_irc_log_is_cut_into_dialogues_that_can_be_annotated(corpora):
    path = corpora / "unannotated" / "ubuntu_irc.txt"
    whole = load(path)
    _, corpus = cut(path, proposed_cut(whole))
    sizes = [len(one.edus) for one in corpus.dialogues]
    assert (sum(sizes), max(sizes)) == (len(whole.dialogues[0].edus), 60)


def test_replies_to_one_missing_message_are_a_thread(tmp_path):
    path = telegram(tmp_path, [(0, 77, "a"), (1, None, "b"), (2, 77, "c"), (3, 88, "d")])
    parts, corpus = cut(path, "thread")
    assert (parts, corpus.problems) == ({"c_thread1": "a c", "c_unthreaded": "b d"}, ())


def test_a_post_in_a_forums_topic_is_no_reply(tmp_path):
    path = telegram(tmp_path, [(0, None, ""), (1, 0, "a"), (1500, 0, "b"), (1501, 2, "c")])
    data = json.loads(path.read_bytes())
    data["messages"][0] |= {"type": "service", "action": "topic_created"}
    parts, corpus = cut(put(path, json.dumps(data)), "day")
    assert ([*parts.values()][1], corpus.account["linked"]) == ("b c", 1)


def test_further_messages_move_no_cut_of_a_project(tmp_path):
    sent = [(n, n - 3 if n % 4 == 3 else None, f"message number {n}") for n in range(60)]
    sent[20] = 20, 8, "a late reply"
    project, earlier = tmp_path / "p.discviz", []
    discviz.save(discviz.load(telegram(tmp_path, sent[:18]), dialogues_by="size=10"), project)
    for count in (18, 19, 30, 31, 33, 60):
        discviz.update(project, telegram(tmp_path, sent[:count]))
        with discviz.edit(project) as work:
            now = [(each.id, [edu.text for edu in each.edus]) for each in work.dialogues]
            assert now[: len(earlier[:-1])] == earlier[:-1]
            assert all(each.reviewed for each in work.dialogues[: len(earlier[:-1])])
            for each in work.dialogues:
                work.review(each.id)
        assert [text for _, texts in now for text in texts] == [it[2] for it in sent[:count]]
        assert max(len(texts) for _, texts in now) <= 10
        earlier = now


def test_a_chat_that_was_handed_out_is_not_cut_another_way(tmp_path, capsys):
    path = telegram(tmp_path, [(n, None, f"message number {n}") for n in range(12)])
    discviz.save(discviz.load(path), project := tmp_path / "p.discviz")
    discviz.hand_out(project, ["ann"], tmp_path / "sent")
    with pytest.raises(SystemExit, match="2"):
        main(["update", str(project), str(path), "--dialogues-by", "size=5"])
    assert "the layer ann rests on its dialogues" in capsys.readouterr().err
    assert len(discviz.load(project).dialogues) == 1
