#!/usr/bin/env bash
# Builds the examples from freshly generated stubs, and installs grpcurl.
source "$(dirname "$0")/common.sh"
source scripts/steps/stubs.sh

# Maven does not lock its repository, and other steps run beside this one.
export MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$NSP_TEST_CACHE/maven-examples -XX:TieredStopAtLevel=1"

# example LANGUAGE TOOL ARGS...: generates the stubs, then runs the tool in the example's folder.
example() {
  command -v "$2" >/dev/null || { echo "The $1 example's test will skip: $2 is missing."; return 0; }
  scripts/generate "$1"
  (cd "examples/$1" && "${@:2}")
}

example go go build
example typescript npm run --silent build
example java mvn --batch-mode --quiet compile dependency:copy-dependencies
conda_install grpcurl grpcurl=1.9.3
