#!/usr/bin/env bash
# Checks the JVM agent with every warning of its two compilers.
source "$(dirname "$0")/common.sh"

command -v javac >/dev/null && command -v cc >/dev/null || { echo "The JVM agent is not checked: javac or cc is missing."; exit 0; }
agent=nsp_server/probes/jvm/agent
headers="$(dirname "$(realpath "$(command -v javac)")")/../include"
classes="$(mktemp -d)"
trap 'rm -rf "$classes"' EXIT

javac -J-XX:TieredStopAtLevel=1 --release 11 -Xlint:all,-options -Werror -d "$classes" "$agent"/nsp/{,*/,*/*/}*.java "$agent"/stubs/jdk/internal/misc/*.java
# The JVM fixes the parameters of callbacks and native methods.
cc -std=c11 -fsyntax-only -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror -DNSP_BUILD='""' \
  -isystem "$headers" -isystem "$headers/linux" "$agent"/native/{,posix/}*.c
! grep -rnE '.{121}' "$agent" || { echo "These lines are longer than 120 characters."; exit 1; }
