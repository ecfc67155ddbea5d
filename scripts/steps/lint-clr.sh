#!/usr/bin/env bash
# Checks the .NET profiler and bridge with every compiler warning as an error. The bridge's build is kept for the tests.
source "$(dirname "$0")/common.sh"

command -v gcc >/dev/null && gcc -std=gnu2x -fsyntax-only -Wall -Wextra -Wshadow -Werror nsp_server/probes/clr/{,mono/}profiler/*.c

export DOTNET_ROOT="$NSP_TEST_CACHE/dotnet8/env/lib/dotnet"
[ -d "$DOTNET_ROOT" ] || { echo "The .NET bridge is not checked: the SDK is not installed."; exit 0; }
python -c 'from nsp_server.probes.clr import artifacts; artifacts.bridge_for(artifacts.OLDEST_RUNTIME)'
