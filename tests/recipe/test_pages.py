"""The pages about recipes stay true."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from noiseloom import presets
from noiseloom.noise.catalog import FAMILIES

ROOT = Path(__file__).resolve().parents[2]


def page(name: str) -> str:
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_examples_run(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", page("recipes.md"), re.DOTALL)
    assert blocks
    variables = {**os.environ, "PYTHONPATH": str(ROOT / "addon")}
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, env=variables, check=True)


def test_the_reference_is_fresh():
    subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", "--check"], check=True)


@pytest.mark.parametrize(("name", "subjects"), [("noises.md", FAMILIES), ("presets.md", presets.names())])
def test_nothing_is_left_out(name, subjects):
    assert [subject for subject in subjects if f"`{subject}`" not in page(name)] == []
