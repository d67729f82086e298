"""What can be shown of macOS and Windows on Linux. The workflow's smoke jobs run on the real systems."""

import re
import shutil
import subprocess

import pytest
from desktop import linux_only
from harness import ROOT, environment, run

pytestmark = linux_only


@pytest.mark.parametrize("platform", ["win32", pytest.param("darwin", marks=pytest.mark.slow)])
def test_the_tests_can_be_collected_without_linuxs_names(platform):
    # The default encoding on Windows is not UTF-8, and ASCII stands in for it.
    encoding = {"LC_ALL": "C", "PYTHONUTF8": 0} if platform == "win32" else {}
    script = ROOT / "tests" / "support" / "other_system.py"
    done = run(script, platform, "--collect-only", "--quiet", "--quiet", cwd=ROOT, **encoding)
    assert sum(map(int, re.findall(r"\.py: (\d+)$", done.stdout, re.MULTILINE))) > 1000


# As Python on Windows does, it makes a venv with Scripts and no bin. Its programs only log their arguments.
WINDOWS_PYTHON = """#!/bin/sh
[ "$2" = venv ] || exit 0
mkdir -p "$3/Scripts"
for name in python pip swipegym; do
  printf '#!/bin/sh\\necho %s "$@" $SWIPEGYM_LAUNCHER\\n' $name >"$3/Scripts/$name"
  chmod +x "$3/Scripts/$name"
done
"""


def test_the_launcher_installs_once_in_a_venv_with_scripts_and_no_bin(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/run", "scripts/setup.sh", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path / name)
    (python := tmp_path / "python").write_text(WINDOWS_PYTHON)
    python.chmod(0o755)
    command, variables = [tmp_path / "scripts" / "run", "list"], environment(PYTHON=python, EXTRAS="data")
    first, second = (
        subprocess.run(command, env=variables, capture_output=True, text=True, check=True) for _ in range(2)
    )
    assert re.search(r"python -m pip install .* --editable \.\[data\]", first.stderr)
    assert (first.stdout, second.stdout, second.stderr) == ("swipegym list\n", "swipegym list\n", "")
