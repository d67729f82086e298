"""Who may import whom, as docs/architecture.md says. An import inside a function counts too."""

import ast
import graphlib
import re
from importlib.util import resolve_name

import pytest
from harness import ROOT

from swipegym.envs.registry import resolve

MAY_IMPORT = {"envs": {"envs"}, "render": {"envs", "render"}, "agents": {"envs", "agents"}}
# Within a layer, a folder or file may import only those before it.
ORDER = {
    "agents": """registry features profiles seeds results wrapping training agent actor scripted custom
        chat matches search expert exact loading players sb3 games evaluation puzzles comparison
        leaderboard dataset_writer datasets ship""",
    "render": """drawing sound gl layouts controls diagram view stage inspector scenes camera video
        notebook sprites tabletop games play""",
    "scripts": """arguments pages human judges videos recording training timing leaderboard commands main
        __main__""",
}
OWN_CODE = {
    "games",
    "twenty48",
    "words",
    "black_to_white",
    "bubble_shooter",
    "duel",
    "adversarial",
    "bubbles",
}
PATHS = {
    ".".join(["swipegym", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__"): path
    for folder in (*MAY_IMPORT, "scripts")
    for path in (ROOT / folder).rglob("*.py")
}


def imports(node, package):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from (name if (name := f"{module}.{each.name}") in PATHS else module for each in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, package)


IMPORTS = {
    module: {
        *imports(
            ast.parse(path.read_text("utf-8")), ".".join(["swipegym", *path.relative_to(ROOT).parts[:-1]])
        )
    }
    for module, path in PATHS.items()
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_itself_and_the_simulator(layer):
    used = {name for module, names in IMPORTS.items() if module.split(".")[1] == layer for name in names}
    assert {name.split(".")[1] for name in used & PATHS.keys()} == MAY_IMPORT[layer]


def test_no_imports_run_in_a_circle():
    assert set(graphlib.TopologicalSorter(IMPORTS).static_order()) > PATHS.keys()


def test_numba_is_used_in_one_folder():
    users = [
        module
        for module, names in IMPORTS.items()
        if {"numba", "llvmlite"} & {n.split(".")[0] for n in names}
    ]
    assert {module.rpartition(".")[0] for module in users} == {"swipegym.envs.compiling"}


@pytest.mark.parametrize("layer", ORDER)
def test_imports_run_one_way_between_folders(layer):
    order, prefix = ORDER[layer].split(), f"swipegym.{layer}."
    place = {module: order.index(module.split(".")[2]) for module in PATHS if module.startswith(prefix)}
    backwards = [
        (module, name) for module in place for name in IMPORTS[module] if place.get(name, -1) > place[module]
    ]
    assert not backwards


def paths_in(module):
    """Its strings of the form "package.module:name"."""
    strings = (node.value for node in ast.walk(ast.parse(PATHS[module].read_text("utf-8"))) if is_text(node))
    return {text for text in strings if re.fullmatch(r"\w+(\.\w+)+:\w+", text)}


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def test_every_path_in_a_string_leads_to_something():
    paths = {path for module in PATHS for path in paths_in(module)}
    assert len(paths) > 60
    assert all(callable(resolve(path)) for path in sorted(paths))


def test_shared_code_names_no_game():
    """Only a game's own folders may import it or give a path into it, besides the list of built-in games."""

    def of_a_game(module):
        return not OWN_CODE.isdisjoint(module.partition(":")[0].split("."))

    # Stored checkpoints name `aim_policy` by its path, and the benchmarks are of particular games.
    exempt = ("swipegym.agents.sb3.aim_policy", "swipegym.scripts.timing.")
    exempt += ("swipegym.envs.versus.one_board",)  # It names its own view and profile, as a game does.
    shared = [module for module in PATHS if not of_a_game(module) and not module.startswith(exempt)]
    naming = {module for module in shared if any(map(of_a_game, IMPORTS[module] | paths_in(module)))}
    assert len(shared) > 150 and naming - {"swipegym.envs"} == {"swipegym.envs.merging"}, "it has 2048's view"
