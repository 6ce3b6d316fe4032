"""Install discviz into .venv beside this file, then run it.

python3 start.py [ARGUMENTS]         runs `discviz ARGUMENTS`; with none, opens the window
python3 start.py test [ARGUMENTS]    runs the tests
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object, failure: str) -> None:
    if subprocess.call([str(word) for word in command], stdout=sys.stderr):
        sys.exit(failure)


def install(extras: str) -> None:
    """Install once for each version of the dependency list and each place of this folder."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    name = f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    stamp = VENV / f"{name}{extras}"
    if stamp.exists() or (VENV / f"{name}[dev]").exists():
        return
    print(f"Installing into {VENV}. The first time takes a minute or two.", file=sys.stderr)
    no_venv = "Could not make .venv. On Debian and Ubuntu, run: sudo apt-get install python3-venv"
    run(sys.executable, "-m", "venv", VENV, failure=no_venv)
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable")
    run(*pip, f"{ROOT}{extras}", failure="The installation failed; pip's message is above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - nothing has checked the version yet
        sys.exit("discviz needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    install("[dev]" if testing else "")
    if testing:
        # Without Qt's libraries, the tests that draw nothing still run.
        subprocess.call([PYTHON, "-m", "discviz.base.qt_libraries"], cwd=ROOT)
        pytest = [PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]]
        return subprocess.call(pytest, cwd=ROOT)
    # A command offers to install Qt's libraries at the moment that it needs them, if it does.
    environment = {**os.environ, "DISCVIZ_OFFER_LIBRARIES": "1"}
    return subprocess.call([PYTHON, "-m", "discviz", *arguments], env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
