# Sourced by scripts/run and tests/run. Sets $root and $venv.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

find_python() {
  for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  echo "swipegym needs Python 3.11 or newer: install it, or set PYTHON to it" >&2
  return 1
}

# Installs the project with these extras, unless that was done since the dependencies last changed.
install_project() {
  local pins=$root/constraints.txt stamp wanted python
  # RLlib pins an older Gymnasium, so it gets an environment of its own.
  [[ ,$1, == *,ray,* ]] && venv=$root/.venv-ray pins=$root/.venv-ray/constraints.txt
  stamp=$venv/installed-$1
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum; echo "$root")
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  echo "Installing swipegym[$1] in $venv ..." >&2
  if [[ ! -x $venv/bin/pip ]]; then
    python=$(find_python)
    "$python" -m venv "$venv" >&2
  fi
  [[ $pins == "$root/constraints.txt" ]] || grep -v ^gymnasium "$root/constraints.txt" >"$pins"
  "$venv/bin/python" -m pip install --quiet --constraint "$pins" --editable "$root[$1]" >&2
  echo "$wanted" >"$stamp"
}

# On Debian or Ubuntu, installs whichever of these packages are missing, or prints the line that would.
install_system_packages() {
  command -v dpkg-query >/dev/null || return 0
  local missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo -n)
  if ! "${as_root[@]}" true 2>/dev/null; then
    echo "Some packages are missing. Run: sudo apt-get install ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]} ..." >&2
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

mesa=(libegl1 libgl1 libgl1-mesa-dri libglu1-mesa)
