import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from discviz.errors import Cancelled, DiscvizError
from discviz.formats import load
from discviz.formats.fetch import SOURCES, Source, fetch
from tests.formats.builders import tree
from tests.formats.test_any_format import zipped
from tests.formats.test_commands import run

ZIP = zipped()


@pytest.fixture
def served(monkeypatch):
    """A server on this machine, whose two corpora are the only sources."""
    state = SimpleNamespace(status=200, body=ZIP, length=len(ZIP), requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            self.send_response(state.status)
            if state.length:
                self.send_header("Content-Length", str(state.length))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in list(SOURCES):
            monkeypatch.delitem(SOURCES, name)
        address = f"http://127.0.0.1:{server.server_port}"
        for name, checksum in ("summed", hashlib.sha256(ZIP).hexdigest()), ("plain", None):
            source = Source("Toy", "CC0", "a model", address, {"toy.zip": checksum})
            monkeypatch.setitem(SOURCES, name, source)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield state
        server.shutdown()
        thread.join()


@pytest.mark.parametrize("name", ["summed", "plain"])
def test_a_corpus_is_downloaded_once_and_again_only_if_the_cache_is_damaged(served, name):
    steps = []
    path = fetch(name, lambda *step: steps.append(step))
    assert len(load(path).dialogues) == 1
    assert steps[-1] == (len(ZIP), len(ZIP))
    assert (fetch(name), served.requests) == (path, 1)
    path.write_bytes(ZIP[:-30])
    assert (fetch(name).read_bytes(), served.requests) == (ZIP, 2)


@pytest.mark.parametrize("name", ["summed", "plain"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"body": ZIP[:50]}, "cut short"),
        ({"body": ZIP[:50], "length": None}, "damaged"),
        ({"body": ZIP[:50] + bytes(8) + ZIP[58:]}, "damaged"),
        ({"status": 404}, "404"),
    ],
)
def test_a_bad_download_is_refused_and_nothing_is_cached(served, home, name, fault, message):
    vars(served).update(fault)
    with pytest.raises(DiscvizError, match=rf"toy\.zip: .*{message}"):
        fetch(name)
    assert not tree(home)


def test_a_cancelled_download_leaves_nothing(served, home):
    def stop(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch("summed", stop)
    assert not tree(home)


def test_the_command_shows_licence_and_credit_and_listing_asks_nothing(served, capsys):
    assert "summed" in run(capsys, "fetch").out
    assert run(capsys, "fetch", "other").status == 2
    assert served.requests == 0
    result = run(capsys, "fetch", "summed", "--json")
    assert "Annotated by a model. Licence: CC0" in result.err
    assert json.loads(result.out)["dialogues"] == 1
