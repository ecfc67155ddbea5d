#!/usr/bin/env bash
# Traefik, which the fleet test puts in front of two daemons, and systemd's checker for the sample unit.
source "$(dirname "$0")/common.sh"

conda_install traefik traefik=3.7.1
command -v systemd-analyze >/dev/null || apt_install systemd
