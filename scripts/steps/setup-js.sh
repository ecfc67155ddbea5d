#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"

npm_install eslint eslint@9.39.1 @eslint/js@9.39.1 globals@16.5.0 prettier@3.6.2
npm_install typescript typescript@5.9.3 @types/node@20.19.9
