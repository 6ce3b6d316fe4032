"""A small AppleScript application in the user's Applications folder, which starts discviz.

Finder names a clicked file in an Apple event, and not as an argument. The script gets that event
in its `open` handler.
"""

import plistlib
import shlex
import shutil
import sys
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic
from discviz.desktop import APP_ID, FILE_TYPE, ICONS, PYTHON_ARGUMENTS, run_tool
from discviz.project.file.connection import SUFFIX

_REGISTER = (
    "/System/Library/Frameworks/CoreServices.framework"
    "/Frameworks/LaunchServices.framework/Support/lsregister"
)
_ICON = "Contents/Resources/discviz.icns"
# With its output redirected and a final `&`, a shell command is not waited for.
_SCRIPT = """\
on run
    do shell script "{command} > /dev/null 2>&1 &"
end run

on open theFiles
    repeat with theFile in theFiles
        set thePath to quoted form of POSIX path of theFile
        do shell script "{command} " & thePath & " > /dev/null 2>&1 &"
    end repeat
end open
"""
_TYPE_ID = f"{APP_ID}.project"
_INFO = {
    "CFBundleIdentifier": APP_ID,
    "CFBundleIconFile": Path(_ICON).name,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": FILE_TYPE,
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_TYPE_ID],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _TYPE_ID,
            "UTTypeDescription": FILE_TYPE,
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": [SUFFIX.removeprefix(".")]},
        }
    ],
}


def add() -> None:
    if _bundle().exists() and not _is_added():
        raise DiscvizError(f"{_bundle()}: another program has this name; rename it first")
    command = shlex.join([sys.executable, *PYTHON_ARGUMENTS])
    script = _SCRIPT.format(command=command.replace("\\", "\\\\").replace('"', '\\"'))
    with atomic(_bundle()) as new:
        run_tool("osacompile", "-o", new, "-e", script)
        shutil.copyfile(ICONS / "discviz.icns", new / _ICON)
        info_file = new / "Contents/Info.plist"
        info = plistlib.loads(info_file.read_bytes()) | _INFO
        # This names AppleScript's own icon, which would be shown instead of the file.
        info.pop("CFBundleIconName", None)
        info_file.write_bytes(plistlib.dumps(info))
        # The changes have broken the signature. `-` signs again without a certificate.
        run_tool("codesign", "--force", "--sign", "-", new)
        remove()
    run_tool(_REGISTER, "-f", _bundle())


def remove() -> bool:
    added = _is_added()
    if added:
        shutil.rmtree(_bundle())
    return added


def _bundle() -> Path:
    return Path.home() / "Applications" / "discviz.app"


def _is_added() -> bool:
    """Whether the application is discviz's own. Another of the same name must be left alone."""
    info_file = _bundle() / "Contents/Info.plist"
    info = plistlib.loads(info_file.read_bytes()) if info_file.exists() else {}
    return info.get("CFBundleIdentifier") == APP_ID
