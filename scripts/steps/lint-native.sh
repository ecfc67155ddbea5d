#!/usr/bin/env bash
# Checks the C test programs with the compiler's warnings. The C++ ones get them as the tests build them.
source "$(dirname "$0")/common.sh"

command -v gcc >/dev/null || { echo "The native test programs are not checked: gcc is missing."; exit 0; }
gcc -fsyntax-only -Wall -Wextra -Wshadow -Werror tests/targets/native/*.c
