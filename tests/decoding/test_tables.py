import os
import shutil
import subprocess
import sys
from pathlib import Path

TOY = Path(__file__).parent / "toy"
ROOT = TOY.parents[2]


def test_a_constraint_and_a_decoder_each_take_one_new_file(tmp_path):
    for name in ("discviz", "resources", "sample_data", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copy(TOY / "constraint.py", tmp_path / "discviz/decoding/constraints/toy.py")
    shutil.copy(TOY / "decoder.py", tmp_path / "discviz/decoding/decoders/toy.py")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/decoding/toy/checks.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr
