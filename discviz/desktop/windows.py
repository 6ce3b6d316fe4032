"""A shortcut in the Start menu, and a file type in the user's part of the registry."""

import sys
import winreg
from contextlib import suppress
from importlib.metadata import metadata
from pathlib import Path

import pythoncom
import pywintypes
from win32com.shell import shell, shellcon

from discviz.base.errors import DiscvizError
from discviz.desktop import FILE_TYPE, ICONS, PYTHON_ARGUMENTS
from discviz.project.file.connection import SUFFIX

assert sys.platform == "win32"

_USER = winreg.HKEY_CURRENT_USER
_CLASSES = r"Software\Classes"
_PROG_ID = "discviz.Project"
"""The key that describes the file type. The suffix's own key only names it."""


def add() -> None:
    # Unlike python.exe, pythonw.exe opens no console window.
    python = str(Path(sys.executable).with_name("pythonw.exe"))
    arguments, icon = " ".join(PYTHON_ARGUMENTS), str(ICONS / "discviz.ico")
    _write_shortcut(python, arguments, icon)
    values = {
        _PROG_ID: FILE_TYPE,
        rf"{_PROG_ID}\DefaultIcon": f"{icon},0",
        rf"{_PROG_ID}\shell\open\command": f'"{python.replace("%", "%%")}" {arguments} "%1"',
        SUFFIX: _PROG_ID,
    }
    for key, value in values.items():
        winreg.SetValue(_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)
    _tell_explorer()


def remove() -> bool:
    found = _shortcut().exists()
    _shortcut().unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        _delete_tree(rf"{_CLASSES}\{_PROG_ID}")
        found = True
    with suppress(FileNotFoundError):
        _release_suffix()
    _tell_explorer()
    return found


def _shortcut() -> Path:
    return Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0)) / "discviz.lnk"


def _write_shortcut(program: str, arguments: str, icon: str) -> None:
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.SetPath(program)
    link.SetArguments(arguments)
    link.SetWorkingDirectory(str(Path.home()))
    link.SetIconLocation(icon, 0)
    link.SetDescription(metadata("discviz")["Summary"])
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(_shortcut()), True)
    except pywintypes.com_error as error:
        raise DiscvizError(f"{_shortcut()}: {error.strerror}") from error


def _delete_tree(path: str) -> None:
    with winreg.OpenKey(_USER, path) as key:
        while winreg.QueryInfoKey(key)[0]:
            _delete_tree(rf"{path}\{winreg.EnumKey(key, 0)}")
    winreg.DeleteKey(_USER, path)


def _release_suffix() -> None:
    """Stop being the suffix's program. What other programs wrote under its key stays."""
    path = rf"{_CLASSES}\{SUFFIX}"
    with winreg.OpenKey(_USER, path, access=winreg.KEY_ALL_ACCESS) as key:
        if winreg.QueryValue(key, None) == _PROG_ID:
            winreg.DeleteValue(key, "")
        subkeys, values, _ = winreg.QueryInfoKey(key)
    if not subkeys and not values:
        winreg.DeleteKey(_USER, path)


def _tell_explorer() -> None:
    shell.SHChangeNotify(shellcon.SHCNE_ASSOCCHANGED, shellcon.SHCNF_IDLIST, None, None)
