#!/usr/bin/env bash
# Installs the third-party apps that only the scorecard drives.
source "$(dirname "$0")/common.sh"

npm_install swagger-ui swagger-ui-dist@5.36.0
npm_install monaco monaco-editor@0.58.0
