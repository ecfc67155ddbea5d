#!/usr/bin/env bash
# Builds the .NET bridge and the programs that the benchmark attaches to, so that no figure includes a compiler.
source "$(dirname "$0")/common.sh"

[ -d "$NSP_TEST_CACHE/dotnet8/env" ] || exit 0
python -c 'from tests.targets.clr.dotnet import HERE, command; [command(HERE / name, 8) for name in ("Warehouse", "Gallery", "Till")]'
