# Shared by the scripts. Sourcing it moves to the repository's root and puts the project's tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Outside programs that tests and benchmarks run, kept between checkouts.
export NSP_TEST_CACHE="${NSP_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nsp-tests}"
export PATH="$PWD/.venv/bin:$PATH"
# Container images often set this, and then each of the many processes that tests start compiles every import anew.
unset PYTHONDONTWRITEBYTECODE

# python_install ARGS...: installs into .venv, making it first if need be.
python_install() {
  [ -x .venv/bin/python ] || python3 -m venv .venv
  [ -x .venv/bin/uv ] || .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
  uv pip install --quiet --python .venv/bin/python "$@"
}

# apt_install PACKAGE...: installs the Debian packages that are missing, where that needs no password.
apt_install() {
  local missing=() as_root=() package
  command -v apt-get >/dev/null || return 0
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo -n)
    sudo -n true 2>/dev/null || { echo "Tests that need these will skip: sudo apt-get install ${missing[*]}"; return 0; }
  fi
  mkdir -p "$NSP_TEST_CACHE"
  (
    # Steps run side by side, and apt does not wait for the lock on its lists.
    flock 9
    "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  ) 9>"$NSP_TEST_CACHE/apt.lock"
}

# cached NAME STAMP COMMAND...: runs COMMAND in a new $NSP_TEST_CACHE/NAME, unless STAMP is what built it.
cached() {
  local folder="$NSP_TEST_CACHE/$1" stamp="$2"
  shift 2
  [ "$(cat "$folder/.stamp" 2>/dev/null)" != "$stamp" ] || return 0
  rm -rf "$folder" && mkdir -p "$folder"
  (cd "$folder" && "$@") && echo "$stamp" >"$folder/.stamp"
}

# npm_install NAME PACKAGE@VERSION...: installs into $NSP_TEST_CACHE/NAME/node_modules.
npm_install() {
  local name="$1"
  shift
  command -v npm >/dev/null || { echo "Tests that need $name will skip: npm is missing."; return 0; }
  cached "$name" "$*" npm install --prefix . --silent --no-audit --no-fund --ignore-scripts "$@"
}

# pip_install NAME PACKAGE==VERSION...: installs into the virtual environment $NSP_TEST_CACHE/NAME/env.
pip_install() {
  local name="$1"
  shift
  cached "$name" "$*" bash -c 'uv venv --quiet env && uv pip install --quiet --python env/bin/python "$@"' - "$@"
}

# conda_install NAME PACKAGE=VERSION...: installs from conda-forge into $NSP_TEST_CACHE/NAME/env.
conda_install() {
  local name="$1"
  shift
  command -v micromamba >/dev/null || { echo "Tests that need $name will skip: micromamba is missing."; return 0; }
  cached "$name" "$*" micromamba create --yes --quiet --prefix "$NSP_TEST_CACHE/$name/env" --override-channels -c conda-forge "$@"
}

# run_steps PREFIX...: runs every scripts/steps/PREFIX-*.sh side by side, and fails if one does.
run_steps() {
  local prefix step pids=() steps=() index failed=0
  for prefix in "$@"; do
    for step in scripts/steps/"$prefix"-*.sh; do
      bash "$step" &
      pids+=($!) steps+=("$step")
    done
  done
  for index in "${!pids[@]}"; do
    wait "${pids[index]}" || { echo "${steps[index]} failed." >&2; failed=1; }
  done
  return $failed
}
