#!/usr/bin/env bash
# A version manager, and runtimes that read NODE_OPTIONS but are not Node, for the tests of `nsp launch`.
source "$(dirname "$0")/common.sh"

conda_install launchers mise=2026.4.3 deno=2.8.0 bun=1.3.11
