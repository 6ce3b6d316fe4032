import json

from tests.cli.test_check import run
from tests.gui.driving import click, panel


def test_a_silenced_kind_stays_silent_on_reopening_and_on_the_command_line(
    desk, open_window, tmp_path, capsys
):
    desk.window.show_dock("checks")
    checks = panel(desk.window, "checks")
    checks.refresh()
    assert [finding.kind for _, finding in checks.findings.rows] == ["unannotated"]
    checks.kinds.popup(checks.pos())
    entry = next(one for one in checks.kinds.actions() if one.text().startswith("unannotated"))
    click(checks.kinds, checks.kinds.actionGeometry(entry).center())
    assert (checks.findings.rows, checks.badge.isVisible()) == ([], False)
    desk.space.document.project.save_as(path := tmp_path / "work.discviz")
    desk.window.close()
    checks = panel(open_window(path), "checks")
    checks.refresh()
    assert checks.summary.text() == "Nothing to report in this dialogue; 1 silenced"
    assert json.loads(run(capsys, path, "--json")[1])["silenced"] == {"unannotated": 1}
    assert json.loads(run(capsys, path, "--json", "--all")[1])["kinds"]["unannotated"] == 1
