"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import bpy
import pytest

import noiseloom
from noiseloom import cli

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"```python|^noiseloom ", re.MULTILINE)
# The blocks of recipes.md build on each other, and have a test of their own.
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8")) and page.stem != "recipes"]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_the_examples_run_without_an_error(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpy.utils.expose_bundled_modules()  # or a command would load pip's OpenImageIO, which OSL cannot work with
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "manual.blend"))
    noiseloom.register()
    try:
        for language, text in re.findall(r"```(python|sh)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            if language == "python":
                (tmp_path / "example").write_text(text, encoding="utf-8")
                runpy.run_path(str(tmp_path / "example"))
                (tmp_path / "example").unlink()
            for line in re.findall(r"^noiseloom (.*)", text, re.MULTILINE):
                assert cli.main(shlex.split(line, comments=True)) == 0
    finally:
        noiseloom.unregister()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        anchors = ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]
        if not target.exists() or anchor not in anchors:
            broken.append(f"{path}#{anchor}")
    assert not broken
