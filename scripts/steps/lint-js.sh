#!/usr/bin/env bash
# ESLint on all the project's JavaScript, and Prettier and TypeScript's checker on what runs inside apps.
source "$(dirname "$0")/common.sh"

tools="$NSP_TEST_CACHE/eslint/node_modules"
[ -d "$tools" ] || { echo "Skipping the JavaScript checks: ESLint is not installed."; exit 0; }

NODE_PATH="$tools" "$tools/.bin/eslint" --config scripts/steps/eslint.config.cjs --max-warnings 0 .
"$tools/.bin/prettier" --print-width 120 --log-level warn --check nsp_server/probes/v8/{inapp,screen/inpage}

types="$NSP_TEST_CACHE/typescript/node_modules"
"$types/.bin/tsc" --project nsp_server/probes/v8/inapp/jsconfig.json --typeRoots "$types/@types"
"$types/.bin/tsc" --project nsp_server/probes/v8/screen/inpage/jsconfig.json
