import threading

import pytest

from discviz.base.errors import DiscvizError
from discviz.discourse.corpus import Corpus
from discviz.gui.workspace.background import Background
from discviz.gui.workspace.worker import Worker
from tests.notation import STAC, dialogue


@pytest.fixture
def worker(qapp):
    worker = Worker()
    yield worker
    worker.close()


def test_one_request_runs_the_newest_waits_and_only_it_answers(qtbot, worker):
    started, go, ran, answers = threading.Event(), threading.Event(), [], []

    def work(number):
        def run(progress):
            ran.append(number)
            started.set()
            go.wait(10)
            return number

        return run

    worker.submit("a", work(0), answers.append)
    started.wait(10)
    for number in (1, 2, 3):
        worker.submit("a", work(number), answers.append)
    go.set()
    qtbot.waitUntil(lambda: not worker.busy())
    assert (ran, answers) == ([0, 3], [3])


def test_cancelling_stops_endless_work_without_an_answer(qtbot, worker):
    started, answers = threading.Event(), []

    def endless(progress):
        started.set()
        while True:
            progress(0, 1)

    worker.submit("a", endless, answers.append, failed=answers.append)
    started.wait(10)
    worker.cancel("a")
    worker.submit("b", lambda _: "next", answers.append)
    qtbot.waitUntil(lambda: not worker.busy())
    assert answers == ["next"]


def test_a_refusal_reaches_the_user(qtbot, worker):
    def refuse(progress):
        raise DiscvizError("no such file")

    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit("a", refuse, print)
    assert failure.args == ["no such file"]


def spin(study, progress):
    while True:
        progress(1, 2)


def ids(study, progress):
    return [each.id for each in study.corpus.dialogues]


def test_the_background_process_gives_way_to_a_newer_job_and_comes_back_after_dying(qtbot):
    background, answers = Background(), []
    names = [f"d{number}" for number in range(120)]
    background.study(Corpus(tuple(dialogue("AB", id=name) for name in names), STAC), "default")
    try:
        spinning = []
        background.run("a", spin, done=answers.append, progress=lambda *at: spinning.append(at))
        qtbot.waitUntil(lambda: (1, 2) in spinning, timeout=60_000)
        background.run("a", ids, done=answers.append)
        qtbot.waitUntil(lambda: not background.busy(), timeout=60_000)
        background._stop_process()
        background.run("a", ids, done=answers.append)
        qtbot.waitUntil(lambda: not background.busy(), timeout=60_000)
    finally:
        background.close()
    assert answers == [names, names]
