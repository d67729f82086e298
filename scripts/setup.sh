# Sourced by scripts/run and tests/run. Sets $root and $venv, and install_project sets $bin.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

find_python() {
  for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
    if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  echo "swipegym needs Python 3.11 to 3.14: install it, or set PYTHON to it" >&2
  return 1
}

# Sets $bin to the folder of $venv's programs, which Python on Windows calls Scripts.
find_bin() {
  bin=$venv/bin
  [[ ! -d $venv/Scripts ]] || bin=$venv/Scripts
}

# The oldest version that pyproject.toml allows of each dependency, with the tested versions of the test tools.
lowest_versions() {
  sed -nE '/^dependencies/,/^ray/ s/^ +"([a-z0-9-]+)>=([0-9.]+).*/\1==\2/p' "$root/pyproject.toml"
  grep -E '^(hypothesis|pytest)' "$root/constraints.txt"
}

# Installs the project with these extras, unless that was done since the dependencies last changed.
install_project() {
  local extras=$1 pins stamp wanted python extra missing=
  # Ray is large, and the tests also run without it, so it gets an environment of its own.
  [[ ,$extras, == *,ray,* ]] && venv=$root/.venv-ray extras+=,train
  find_bin
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum; echo "$root")
  for extra in swipegym ${extras//,/ }; do
    stamp=$venv/installed-$extra
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] || missing+=" $extra"
  done
  [[ $missing ]] || return 0
  echo "Installing swipegym${extras:+[$extras]} in $venv ..." >&2
  if [[ ! -x $bin/pip ]]; then
    python=$(find_python)
    "$python" -m venv "$venv" >&2
    find_bin
  fi
  if [[ $missing == *train* && $OSTYPE == linux* ]] && ! "$bin/python" -m pip show --quiet torch 2>/dev/null; then
    echo "The train extra brings torch, and PyPI's build of it is about 3 GB with CUDA. For the CPU-only build," \
      "press Ctrl-C and first run: $bin/pip install $(grep ^torch "$root/constraints.txt")" \
      "--index-url https://download.pytorch.org/whl/cpu" >&2
  fi
  pins=$venv/constraints.txt
  case $venv in
    *-lowest) lowest_versions ;;
    *) cat "$root/constraints.txt" ;;
  esac >"$pins"
  # The project's path is relative, so that a shell on Windows need not convert a path with extras after it.
  (cd "$root" && "$bin/python" -m pip install --constraint "$pins" --editable ".${extras:+[$extras]}" >&2)
  for extra in $missing; do
    echo "$wanted" >"$venv/installed-$extra"
  done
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
