#!/usr/bin/env bash
# Installs Wine 10 and Windows builds of the runtimes, for scripts/wine, and builds for Windows what the tests need.
source "$(dirname "$0")/common.sh"
checkout=$PWD

if [ "$(uname -sm)" != "Linux x86_64" ] || ! { hash apt-get micromamba && unshare -m true; } 2>/dev/null; then
  echo "The Windows tests need root on Debian for x86-64, and micromamba."
  exit 0
fi

# Debian 12's Wine 8 cannot run aiohttp, so Debian 13's is unpacked with its libraries, and nothing is installed.
unpack_wine() {
  local archive package
  archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | head -1)
  mkdir -p apt/lists/partial apt/archives/partial apt/none
  touch apt/status
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive trixie main" >apt/sources.list
  printf '%s "%s";\n' Dir::Etc::SourceList "$PWD/apt/sources.list" Dir::Etc::SourceParts "$PWD/apt/none" \
    Dir::State::Lists "$PWD/apt/lists" Dir::State::status "$PWD/apt/status" Dir::Cache "$PWD/apt" \
    APT::Sandbox::User root APT::Install-Recommends false Acquire::Languages none \
    Acquire::IndexTargets::deb::DEP-11::DefaultEnabled false >apt/config
  apt-get -qq -c apt/config update &&
    apt-get -qq -c apt/config install --yes --download-only "$@" >/dev/null || return 1
  for package in apt/archives/*.deb; do dpkg-deb --extract "$package" .; done
  rm -r apt usr/share/{doc,locale,man}
  # Wine loads this library only with the mark that the package's install script would put after its DOS header.
  local zlib=usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  cp --remove-destination usr/x86_64-w64-mingw32/lib/zlib1.dll $zlib
  printf 'Wine builtin DLL' | dd of=$zlib bs=32 seek=2 conv=notrunc,sync status=none
}

make_prefix() {
  # With mscoree on, Wine would offer to download Mono.
  DISPLAY='' "$checkout/scripts/wine" 'WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=' wineboot --init </dev/null &>/dev/null &&
    "$checkout/scripts/wine" --wait
}

windows_conda() {
  # Packages for any platform land in lib/, which Wine would confuse with Python's Lib/.
  micromamba create --yes --quiet --prefix "$PWD/env" --platform win-64 --override-channels -c conda-forge "$@" &&
    rm -rf env/lib
}

python_packages() {
  uv pip install --quiet --python "$checkout/.venv/bin/python" --python-platform windows --python-version 3.12 \
    --only-binary :all: --target . -r "$checkout/pyproject.toml" "$@"
}

install_wine() {
  cached wine 10 unpack_wine 'wine64=10.0*' libfreetype6 libfontconfig1 fonts-wine libgnutls30t64
  cached wine-prefix 10 make_prefix
}

install_runtimes() {
  local tools metadata="$NSP_TEST_CACHE/windows-packages/nsp.dist-info"
  mapfile -t tools < <(grep -oE '(pytest|hypothesis)[a-z-]*==[0-9.]+' pyproject.toml)
  cached windows-python 3.12 windows_conda python=3.12
  cached windows-packages "$(sed -n '/^dependencies/,/^]/p' pyproject.toml) ${tools[*]}" python_packages "${tools[@]}"
  # NSP is imported from the checkout, and asks for its own version.
  mkdir -p "$metadata" && cp .venv/lib/python*/site-packages/nsp-*.dist-info/METADATA "$metadata"
  cached windows-node 22 windows_conda nodejs=22
  cached windows-jdk 21 windows_conda openjdk=21
  cached windows-dotnet 8 windows_conda dotnet-sdk=8 dotnet-desktop=8
  cached windows-powershell 7.5.4 windows_conda powershell=7.5.4
}

# Wine has no compiler, so what a wheel would hold is built here.
build_agents() {
  bash scripts/steps/setup-clr.sh
  python_install --group wheels
  DOTNET_ROOT="$NSP_TEST_CACHE/dotnet8/env/lib/dotnet" NSP_BUILD_FOR=windows-x86_64 python -c '
import sys, pathlib
from nsp_server.probes.clr.artifacts import ARTIFACTS
from nsp_server.probes.jvm.artifacts import AGENT
for artifact in [AGENT, *ARTIFACTS]:
    artifact.ensure(pathlib.Path(sys.argv[1]))' "$NSP_TEST_CACHE/windows-built"
}

[ -x .venv/bin/nsp ] || python_install -e .
install_wine &
unpacking=$!
install_runtimes
build_agents
apt_install chromium g++-mingw-w64-x86-64-posix
wait $unpacking
program="$PWD/tests/targets/native/warehouse.cpp"
cached windows-native "$(cksum <"$program")" x86_64-w64-mingw32-g++-posix -g -O2 -static "$program" -o warehouse.exe
