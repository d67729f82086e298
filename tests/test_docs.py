"""The manual's examples run, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import shutil
import tomllib

import gymnasium as gym
import pytest
import typer
from harness import ROOT, run

from swipegym import agents
from swipegym.agents import profiles, registry
from swipegym.envs.registry import make_game
from swipegym.scripts.main import app

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
EXAMPLES = {path.read_text("utf-8") for path in ROOT.glob("examples/*.py")}


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def on_the_site(name):
    return runpy.run_path(DOCS / "site_pages.py")["for_site"]((DOCS / name).read_text("utf-8"))


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pages_with("```python\n")
def test_examples_run(page, four, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    registered = dict(gym.registry)
    for code in blocks(page, "python"):
        program = compile(code, str(page), "exec")
        if code.startswith(('"""', "@rule", "class ")):
            assert any(code in example for example in EXAMPLES), "it quotes a file that the other tests run"
        elif not code.startswith("# needs a display"):  # The window's tests play that loop.
            exec(program, {"__name__": "example"})
    for env_id in gym.registry.keys() - registered:
        del gym.registry[env_id]


def test_the_tutorials_learner_trains_resumes_and_beats_random_play(swipegym, tmp_path, monkeypatch):
    page = DOCS / "own-agent.md"
    (tmp_path / "climber.py").write_text(blocks(page, "python")[-1])
    (tmp_path / "shared.toml").write_text(blocks(page, "toml")[0])
    entry = eval(f"{{{blocks(page, 'text')[0]}}}", vars(registry))
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(tmp_path)])
    profile = type(profiles.profile_of(make_game("2048")))  # It copied the registry when it was imported.
    monkeypatch.setattr(profile, "agents", registry.AGENTS | entry)
    monkeypatch.setattr(profiles, "_SHARED_HYPERPARAMETERS", tmp_path / "shared.toml")

    train, evaluate = (line.removeprefix("swipegym ") for line in blocks(page, "bash")[0].splitlines())
    swipegym(f"{train} --no-video --episodes 10")
    swipegym("train 2048 --out run --resume --steps 150000 --no-video --episodes 10")
    learnt = json.loads(swipegym(f"{evaluate} --json"))
    random = json.loads(swipegym("evaluate 2048 --agent random --json"))
    assert learnt["training"]["steps"] >= 150_000 and learnt["training"]["settings"]["noise"] == 0.5
    assert learnt["mean_score"] - learnt["margin_95"] > random["mean_score"] + random["margin_95"]


def test_the_tutorials_commands_run_beside_its_file(tmp_path):
    shutil.copy(ROOT / "examples" / "fibonacci.py", tmp_path)
    for line in blocks(DOCS / "variants.md", "sh")[0].splitlines():
        run("-P", "-m", "swipegym.scripts", *shlex.split(line)[1:], cwd=tmp_path, PYTHONPATH="")
    assert (tmp_path / "game.gif").exists()


def test_a_judge_of_the_users_own_is_found_in_the_current_folder(tmp_path):
    (tmp_path / "mine.py").write_text('judge = "greedy"\n')
    command = ["evaluate", "2048", "--agent", "greedy", "--episodes", "1", "--judge", "mine:judge", "--json"]
    printed = run("-P", "-m", "swipegym.scripts", *command, cwd=tmp_path, PYTHONPATH="")
    assert '"judge_agreement": 1.0' in printed.stdout


@pages_with("```bash\n")
def test_commands_are_ones_that_the_program_takes(page):
    """Those that take minutes or need a person are parsed, and not run."""
    for line in re.findall(
        r"(?:^swipegym|scripts/run) ([^>\n]*)", "".join(blocks(page, "bash")), re.MULTILINE
    ):
        name, *arguments = shlex.split(line, comments=True)
        assert COMMANDS[name].make_context(name, arguments).params


@pages_with("](")
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [title.lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    copies_of_root_files = {"index.md", "changelog.md", "contributing.md"}
    listed = re.findall(
        r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8").split("## Manual")[1]
    )
    assert {*listed} == {page.name for page in DOCS.glob("*.md")} - copies_of_root_files


def test_the_site_describes_every_option_of_every_command():
    _, *sections = on_the_site("commands.md").split("\n## ")
    for section, (name, command) in zip(sections, COMMANDS.items(), strict=True):
        assert section.replace("`", "").startswith(f"{name}\n\n{command.help}".replace("`", ""))
        assert all(flag in section for each in command.params for flag in each.opts if flag.startswith("-"))


def test_the_site_has_its_own_copies_of_the_files_at_the_top():
    readme = on_the_site("index.md")
    for link in (
        'src="images/2048.gif"',
        "](installation.md)",
        "](changelog.md)",
        "](../LICENSE)",
        "](https://",
    ):
        assert link in readme
    assert "](index.md#install)" in on_the_site("contributing.md")


def test_the_citation_is_of_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@pytest.mark.slow
def test_the_examples_of_every_released_manual_still_run():
    examples = sorted(ROOT.glob("tests/stored/manual-*/*.txt"))
    for example in examples:
        run(example)
    assert len(examples) >= 30
