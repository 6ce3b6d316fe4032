from discviz.gui.common import choose
from tests.formats.builders import put
from tests.formats.test_new_format import toy  # noqa: F401
from tests.gui.driving import click
from tests.gui.test_files import export_dialog


def test_a_new_format_is_offered_for_opening_and_for_export(
    qtbot, open_window, settle, tmp_path, monkeypatch
):
    window = open_window(put(tmp_path / "a.toy", "al|hi\nbo|ho\n"))
    filters = []
    monkeypatch.setattr(choose, "existing", lambda parent, title, offered: filters.append(offered))
    window.files.choose(folder=False)
    assert "*.toy" in filters[0]
    click(export_dialog(qtbot, window, tmp_path / "out.toy", format="Toy lines").export)
    settle(window)
    assert (tmp_path / "out.toy").read_bytes() == b"al|hi\nbo|ho\n"
