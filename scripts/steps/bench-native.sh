#!/usr/bin/env bash
# Builds the warehouses ahead, so that no timing includes a compiler, and a real Rust server. drgn is in the dev group.
source "$(dirname "$0")/common.sh"

PATH="$PATH:$NSP_TEST_CACHE/go/env/bin:$NSP_TEST_CACHE/rust/env/bin"
for compiler in g++ go cargo; do command -v "$compiler" >/dev/null || exit 0; done
python -c 'from tests.targets.native.target import TARGETS; [target().command() for target in TARGETS]'
cached agate 3.3.8 cargo install --quiet --debug --locked --root . agate --version 3.3.8
