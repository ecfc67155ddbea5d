#!/usr/bin/env bash
# Builds the C++ warehouse ahead, so that no timing includes the compiler. Its peer, drgn, is in the dev group.
source "$(dirname "$0")/common.sh"

command -v g++ >/dev/null || exit 0
python -c 'from tests.targets.native.target import CppWarehouse; CppWarehouse().command()'
