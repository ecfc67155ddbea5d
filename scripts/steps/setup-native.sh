#!/usr/bin/env bash
# Installs the compilers that build the native targets, and a real C server to read.
source "$(dirname "$0")/common.sh"

apt_install g++ binutils dwz
command -v go >/dev/null || apt_install golang-go
command -v rustc >/dev/null || apt_install rustc
conda_install redis redis-server=8.8.0
