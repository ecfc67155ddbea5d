#!/usr/bin/env bash
# Installs the browser and Node that the V8 probe's tests run.
source "$(dirname "$0")/common.sh"

command -v chromium >/dev/null || apt_install chromium
command -v Xvfb >/dev/null || apt_install xvfb
command -v xdotool >/dev/null || apt_install xdotool
command -v node >/dev/null || apt_install nodejs npm
