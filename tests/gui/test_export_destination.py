from discviz.gui.common import preferences
from tests.formats.builders import flat, put
from tests.gui.driving import click
from tests.gui.test_files import export_dialog


def test_a_name_that_starts_with_a_tilde_and_is_no_home_folder_is_a_files_name(
    qtbot, open_window, settle, tmp_path
):
    window = open_window(put(tmp_path / "a.json", [flat()]))
    preferences.set_folder(tmp_path / "a.json")
    click(export_dialog(qtbot, window, "~draft.json", format="Flat JSON").export)
    settle(window)
    assert "any ore?" in (tmp_path / "~draft.json").read_text()
