"""The system libraries that Qt needs on Linux. Run as a module, this offers to install them."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys

# Library: its package for apt and for pacman. dnf and zypper find a package by its library.
_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libzstd.so.1": ("libzstd1", "zstd"),
}


def missing_libraries(window: bool = True) -> list[str]:
    """The libraries that do not load. Only the window, and not a figure, needs those of XCB."""
    if sys.platform != "linux":
        return []
    missing = []
    for library in _LIBRARIES:
        if not window and ("xcb" in library or "xkbcommon-x11" in library):
            continue
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def install_commands(missing: list[str]) -> list[list[str]]:
    """What an administrator would run here; nothing where the package manager is unknown."""
    if shutil.which("apt-get"):
        packages = sorted({_LIBRARIES[library][0] for library in missing})
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    if shutil.which("pacman"):
        packages = sorted({_LIBRARIES[library][1] for library in missing})
        return [["pacman", "-S", "--needed", "--noconfirm", *packages]]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return [[manager, "install", "-y", *(f"{library}()(64bit)" for library in missing)]]
    return []


def installation_advice(missing: list[str]) -> str:
    command = " && ".join(f"sudo {shlex.join(words)}" for words in install_commands(missing))
    how = f"Install them with: {command}" if command else "Install the packages that hold them."
    return f"Qt needs system libraries that are missing ({', '.join(missing)}). {how}"


def _allowed(commands: list[list[str]]) -> bool:
    """Ask whether to run the commands. With no terminal, only root may, as in a container."""
    if not (sys.stdin and sys.stdin.isatty()):
        return os.geteuid() == 0
    lines = "".join(f"  {shlex.join(words)}\n" for words in commands)
    question = f"Qt needs system libraries that are missing. This installs them:\n{lines}Run it?"
    print(question, "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def offer_to_install(window: bool = True) -> None:
    """Install what is missing, as root or through sudo, if the user agrees."""
    if not (missing := missing_libraries(window)):
        return
    prefix = [] if os.geteuid() == 0 else ["sudo"]
    commands = [[*prefix, *words] for words in install_commands(missing)]
    if commands and shutil.which(commands[0][0]) and _allowed(commands):
        for words in commands:
            print(f"Running: {shlex.join(words)}", file=sys.stderr)
            subprocess.run(words, stdout=sys.__stderr__, check=False)


if __name__ == "__main__":
    offer_to_install()
    if still_missing := missing_libraries():
        sys.exit(installation_advice(still_missing))
