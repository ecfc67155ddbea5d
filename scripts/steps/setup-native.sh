#!/usr/bin/env bash
# Installs the compilers that build the native targets, and real C and Go servers to read.
source "$(dirname "$0")/common.sh"

apt_install g++ binutils dwz
conda_install redis redis-server=8.8.0

command -v go >/dev/null || conda_install go go-nocgo=1.26.3
command -v rustc >/dev/null || conda_install rust rust=1.95.0
PATH="$PATH:$NSP_TEST_CACHE/go/env/bin:$NSP_TEST_CACHE/rust/env/bin"
# These two lay out maps and `Once` differently.
conda_install go-1.22 go-nocgo=1.22.12
conda_install rust-1.81 rust=1.81.0

if command -v go >/dev/null; then
  goreman=github.com/mattn/goreman@v0.3.15
  cached goreman "$goreman" env GOBIN="$NSP_TEST_CACHE/goreman" GOTOOLCHAIN=local CGO_ENABLED=0 go install "$goreman"
fi
if command -v cargo >/dev/null; then
  pantry="$PWD/tests/targets/native/pantry"
  cached pantry "$(cat "$pantry"/Cargo.* "$pantry"/src/* | sha256sum)" \
    cargo build --quiet --locked --manifest-path "$pantry/Cargo.toml" --target-dir .
fi
