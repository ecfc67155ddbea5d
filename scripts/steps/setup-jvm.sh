#!/usr/bin/env bash
# Installs the JDKs and the Java programs that the JVM probe is tested on, and builds its agent.
source "$(dirname "$0")/common.sh"

for version in 11 17; do
  compgen -G "/usr/lib/jvm/*-$version-*/bin/javac" >/dev/null || conda_install "jdk-$version" "openjdk=$version"
done

if command -v javac >/dev/null && command -v cc >/dev/null; then
  python -c 'from nsp_server.probes.jvm.artifacts import AGENT; AGENT.ensure()'
fi
