"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import gymnasium as gym
import pytest
import typer
from harness import ROOT, run

from swipegym.scripts.main import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {path.read_text("utf-8") for path in ROOT.glob("examples/*.py")}


def pages_with(text):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if text in p.read_text("utf-8")], ids=lambda p: p.name
    )


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pages_with("```python\n")
def test_examples_run(page, four):
    registered = dict(gym.registry)
    for code in blocks(page, "python"):
        program = compile(code, str(page), "exec")
        if code.startswith(('"""', "@rule", "class ")):
            assert any(code in example for example in EXAMPLES), "it quotes a file that the other tests run"
        elif not code.startswith("# needs a display"):  # The window's tests play that loop.
            exec(program, {"__name__": "example"})
    for env_id in gym.registry.keys() - registered:
        del gym.registry[env_id]


def test_the_tutorials_commands_run_beside_its_file(tmp_path):
    shutil.copy(ROOT / "examples" / "fibonacci.py", tmp_path)
    for line in blocks(ROOT / "docs" / "variants.md", "sh")[0].splitlines():
        run("-P", "-m", "swipegym.scripts", *shlex.split(line)[1:], cwd=tmp_path, PYTHONPATH="")
    assert (tmp_path / "game.gif").exists()


@pages_with("    swipegym ")
def test_commands_are_ones_that_the_program_takes(page):
    """Those that take minutes or need a person are parsed, and not run."""
    commands = typer.main.get_command(app).commands
    for line in re.findall(r"^    swipegym ([^>\n]*)", page.read_text("utf-8"), re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        assert commands[name].make_context(name, arguments).params


@pages_with("](")
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [title.lower().replace(" ", "-") for title in titles]


@pytest.mark.slow
def test_the_examples_of_every_released_manual_still_run():
    examples = sorted(ROOT.glob("tests/stored/manual-*/*.txt"))
    for example in examples:
        run(example)
    assert len(examples) >= 30
