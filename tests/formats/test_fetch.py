import json
import shutil
import ssl
import subprocess

import certifi
import pytest

from discviz.base.errors import Cancelled, DiscvizError
from discviz.formats import load
from discviz.formats.fetch import SOURCES, fetch
from tests.formats.builders import tree
from tests.formats.server import ZIP
from tests.formats.test_commands import run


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


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_server_that_the_system_does_not_know_is_verified_by_certifi(
    served, tmp_path, monkeypatch
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=toy -addext"
    files = "-keyout", key, "-out", certificate
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.1", *files], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    served.server.socket = context.wrap_socket(served.server.socket, server_side=True)
    address = SOURCES["summed"].address.replace("http", "https")
    monkeypatch.setitem(SOURCES, "summed", SOURCES["summed"]._replace(address=address))
    with pytest.raises(DiscvizError, match="CERTIFICATE_VERIFY_FAILED"):
        fetch("summed")
    monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    assert fetch("summed").read_bytes() == ZIP
