#!/usr/bin/env bash
# Installs the JVM probe's peers in the benchmark, Jolokia and AssertJ-Swing, and the programs of its tasks.
source "$(dirname "$0")/common.sh"
source scripts/steps/jvm.sh

jolokia=org.jolokia:jolokia-agent-jvm:2.6.5:jar:javaagent
assertj=org.assertj:assertj-swing:3.17.1
h2=com.h2database:h2:2.3.232

if has_maven "Jolokia, AssertJ-Swing or H2"; then
  cached jolokia "$jolokia" maven_copy "$jolokia"
  cached assertj-swing "$assertj" maven_resolve "$assertj"
  cached h2 "$h2" maven_copy "$h2"
fi

apt_install sweethome3d pdfsam logisim figtree hsqldb-utils x11-utils
