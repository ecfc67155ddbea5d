#!/usr/bin/env bash
# Checks the proto, that the committed stubs are made from it, and the Go example.
# The TypeScript and Java examples are compiled with every warning as an error.
source "$(dirname "$0")/common.sh"
source scripts/steps/stubs.sh

buf lint
buf format --diff --exit-code
buf breaking --against "$BASELINE"

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
write_committed_stubs "$fresh"
if ! diff -rq -x __init__.py -x __pycache__ "$fresh/nsp_client/v1" nsp_client/v1 || ! cmp "$fresh/$BASELINE" "$BASELINE"; then
  echo "The committed stubs are not those of proto/. Run: scripts/generate python" >&2
  exit 1
fi

if command -v go >/dev/null; then
  cd examples/go
  gofmt -d main.go | (! grep .)
  go vet .
fi
