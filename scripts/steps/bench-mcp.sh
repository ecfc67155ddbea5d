#!/usr/bin/env bash
# Installs the MCP servers that `nsp mcp` is measured against.
source "$(dirname "$0")/common.sh"

npm_install mcp-peers @playwright/mcp@0.0.88 chrome-devtools-mcp@1.17.0
