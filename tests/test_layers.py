"""Who may import whom, as docs/architecture.md says. An import inside a function counts too."""

import ast
import graphlib
from importlib.util import resolve_name

import pytest
from harness import ROOT

MAY_IMPORT = {"envs": {"envs"}, "render": {"envs", "render"}, "agents": {"envs", "agents"}}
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
        *imports(ast.parse(path.read_text()), ".".join(["swipegym", *path.relative_to(ROOT).parts[:-1]]))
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
