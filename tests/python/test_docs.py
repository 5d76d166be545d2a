"""Runs what the manual shows, but for blocks marked `slow`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def program_for(page):
    """One Python program that runs the page's blocks in order."""
    steps = ["import subprocess"]
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            steps.append(code)
        elif language == "sh":
            steps.append(
                f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
            )
    return "\n".join(steps) if len(steps) > 1 else None


@pytest.mark.parametrize("page", [p for p in PAGES if program_for(p)], ids=lambda page: page.name)
def test_every_block_runs(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "page.py").write_text(program_for(page))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "timeout": 300}
    result = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    if page.name == "README.md":
        shown = [code for language, code in BLOCK.findall(page.read_text()) if language == "text"]
        assert all(output in result.stdout for output in shown)


def test_every_cpp_block_compiles():
    blocks = [
        code for page in PAGES for kind, code in BLOCK.findall(page.read_text()) if kind == "cpp"
    ]
    program = "#include <riskbound/riskbound.hpp>\n"
    for number, code in enumerate(blocks):
        program += f"void block{number}() {{\n{re.sub('#include.*', '', code)}}}\n"
    arguments = ["c++", "-std=c++20", "-fsyntax-only", "-I", ROOT / "include", "-xc++", "-"]
    result = subprocess.run(arguments, input=program, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\(([^)#:\s]+)(?:#[^)]*)?\)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
