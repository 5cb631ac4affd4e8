"""The manual's examples run, each page in order, in a folder that holds the project's scenes.

A block fenced as "csv rays.csv" is saved under that name. One after "<!-- not run -->" is left out.
A page whose Python opens a window runs in a process of its own, and its window is clicked and closed.
Commands that open a window have only their arguments checked.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import viewer
from tests.window.desktop import Desktop
from viewer.cli import main
from viewer.cli.arguments import parse
from viewer.resources import SCENES
from viewer.scene.shapes.primitives import cylinder

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n+)?```(\w*) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def write_part(path):
    mesh = cylinder()
    facets = (
        "facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n".format(
            "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        )
        for corners in mesh.vertices[mesh.triangles].tolist()
    )
    path.write_text(f"solid part\n{''.join(facets)}endsolid part\n")


def run_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        words = shlex.split(re.split(r" [|>] ", line.removeprefix("$ "))[0], comments=True)
        if words[:1] == ["pickview"] and "--help" not in words and parse(words[1:])[0] != "window":
            assert main(words[1:]) == 0, line


def run_python(text, names):
    if "__main__" in text:
        Path("example.py").write_text(text, encoding="utf-8")
        subprocess.run([sys.executable, "example.py"], check=True)
    else:
        exec(text, names)


def run_in_a_window(texts):
    Path("shown.py").write_text("\n".join(texts), encoding="utf-8")
    with Desktop() as desktop:
        window = desktop.open("shown.py", program=(sys.executable, "-u"))
        window.click(610, 330)
        while not window.next_line().startswith("Hit('ball behind the hole'"):
            pass
        assert window.quit() == 0 and not window.errors


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(SCENES, tmp_path / "scenes")
    write_part(tmp_path / "part.stl")
    monkeypatch.chdir(tmp_path)
    names, earlier, blocks = {}, [], BLOCK.findall(page.read_text(encoding="utf-8"))
    for skipped, language, file_name, text in blocks:
        if skipped:
            continue
        if file_name:
            Path(file_name).write_text(text, encoding="utf-8")
        elif language == "python":
            if re.search(r"viewer\.(show|Window)\(", text):
                run_in_a_window([*earlier, text])
            else:
                run_python(text, names)
                earlier += [] if "__main__" in text else [text]
        elif language in ("sh", "bash", "console"):
            run_commands(text)
        elif language == "json" and '"objects"' in text:
            Path("example.json").write_text(text, encoding="utf-8")
            assert viewer.load("example.json").notices == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, heading in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
