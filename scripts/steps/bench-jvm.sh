#!/usr/bin/env bash
# Installs Jolokia's JVM agent, the JVM probe's peer in the benchmark.
source "$(dirname "$0")/common.sh"
source scripts/steps/jvm.sh

jolokia=org.jolokia:jolokia-agent-jvm:2.6.5:jar:javaagent

if has_maven Jolokia; then
  cached jolokia "$jolokia" maven_copy "$jolokia"
fi
