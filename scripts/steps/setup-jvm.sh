#!/usr/bin/env bash
# Installs the JDKs and the programs that the JVM probe is tested on, and builds its agent.
source "$(dirname "$0")/common.sh"
source scripts/steps/jvm.sh

tomcat=org.apache.tomcat:tomcat:10.1.59:tar.gz
kotlin=(
  org.jetbrains.kotlin:kotlin-{compiler,stdlib,script-runtime}:1.9.25
  org.jetbrains.kotlin:kotlin-reflect:1.6.10
  org.jetbrains.intellij.deps:trove4j:1.0.20200330
  org.jetbrains:annotations:13.0
)
spring=(org.springframework.boot:spring-boot-starter-{web,data-jpa}:3.4.5 com.h2database:h2:2.3.232)
javafx=(org.openjfx:javafx-{base,graphics,controls}:21.0.7:jar:linux)
wiremock=org.wiremock:wiremock-standalone:3.13.1

install_tomcat() {
  maven_copy "$tomcat" && tar -xzf tomcat.tar.gz --strip-components=1
}

for version in 11 17; do
  compgen -G "/usr/lib/jvm/*-$version-*/bin/javac" >/dev/null || conda_install "jdk-$version" "openjdk=$version"
done

if has_maven "Tomcat, Kotlin, Spring, JavaFX or WireMock"; then
  cached tomcat "$tomcat" install_tomcat
  cached kotlin "${kotlin[*]}" maven_copy "${kotlin[@]}"
  cached spring "${spring[*]}" maven_resolve "${spring[@]}"
  cached javafx "${javafx[*]}" maven_copy "${javafx[@]}"
  cached wiremock "$wiremock" maven_copy "$wiremock"
fi

apt_install jedit xvfb libgtk-3-0 libxtst6 fonts-dejavu-core

if command -v javac >/dev/null && command -v cc >/dev/null; then
  python -c 'from nsp_server.probes.jvm.artifacts import AGENT; AGENT.ensure()'
fi
