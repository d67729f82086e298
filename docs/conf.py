"""Sphinx's settings. Build the site with `sphinx-build --fail-on-warning docs build/site`."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import NewType

import numpy.typing

sys.path.append(str(Path(__file__).parent))
# Autodoc would spell this alias out, as three lines of numpy's private types.
numpy.typing.ArrayLike = NewType("ArrayLike", object)

project = "swipegym"
copyright = "2027, The swipegym developers"
release = installed_version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton", "site_pages"]
html_theme = "furo"
html_title = f"swipegym {release}"
html_copy_source = False
html_static_path = html_css_files = ["site.css"]

myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4  # So that links to headings are written as on GitHub.

default_role = "code"  # Docstrings put code in single backticks.
toc_object_entries_show_parents = "hide"
maximum_signature_line_length = 100
python_use_unqualified_type_names = True
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
napoleon_use_ivar = True
napoleon_custom_sections = ["Observation", "Actions", "Reward", "Endings"]
