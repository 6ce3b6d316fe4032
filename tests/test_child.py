import ctypes
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from discviz.base.child import Child, ChildEnded
from discviz.base.child_main import ask_parent
from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import wait_until, wake_waiters


@pytest.fixture
def child():
    child = Child()
    yield child
    child.end()


def process_id(progress):
    print("not part of the answer")
    return os.getpid()


def both_ids(progress):
    return ask_parent(process_id), os.getpid()


def refuse(progress):
    raise DiscvizError("no such thing")


def refused_by_parent(progress):
    return ask_parent(refuse)


def divide(number, progress):
    return 1 / number


def endless(progress):
    while True:
        progress(1, 2)
        time.sleep(0.01)


def crash_with_a_fork(progress):
    if not os.fork():
        time.sleep(600)
    os._exit(3)


def has_console(progress):
    return ctypes.windll.kernel32.GetConsoleProcessList((ctypes.c_ulong * 1)(), 1) > 0


def test_calls_run_in_the_child_which_can_ask_its_parent(child):
    parent, own = child.call(both_ids)
    assert (parent, child.call(process_id)) == (os.getpid(), own)
    assert own != parent


def test_a_failure_on_either_side_leaves_the_child_usable(child):
    for work in (refuse, refused_by_parent):
        with pytest.raises(DiscvizError, match=r"^no such thing$"):
            child.call(work)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        child.call(divide, 0)
    assert child.call(divide, 4) == 0.25


def test_cancelling_stops_only_the_call_that_is_under_way(child):
    child.cancel()

    def progress(done, total):
        if total:
            child.cancel()

    with pytest.raises(Cancelled):
        child.call(endless, progress=progress)
    assert child.call(divide, 2) == 0.5


def test_ending_it_from_another_thread_frees_the_caller(child):
    def progress(done, total):
        if total:
            threading.Thread(target=child.end).start()

    with pytest.raises(ChildEnded):
        child.call(endless, progress=progress)
    assert not child.alive


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_a_crash_is_noticed_although_a_fork_lives_on(child):
    with pytest.raises(ChildEnded, match="exit status 3"):
        child.call(crash_with_a_fork)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has consoles")
def test_a_child_of_pythonw_has_a_console_for_the_programs_that_it_starts(monkeypatch):
    monkeypatch.setattr(sys, "executable", str(Path(sys.executable).with_name("pythonw.exe")))
    assert Child().call(has_console)


@pytest.mark.parametrize("ending", ["finished", "cancelled"])
def test_a_wait_ends_when_it_is_woken(monkeypatch, ending):
    monkeypatch.setattr("discviz.base.progress._LONGEST_SLEEP", None)
    events, reported = [], threading.Event()

    def progress(done, total):
        if "cancelled" in events:
            raise Cancelled
        reported.set()

    with ThreadPoolExecutor() as pool:
        wait = pool.submit(wait_until, lambda: "finished" in events, progress)
        reported.wait()
        events.append(ending)
        wake_waiters()
        assert isinstance(wait.exception(), Cancelled) == (ending == "cancelled")
