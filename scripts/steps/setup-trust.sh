#!/usr/bin/env bash
# Traefik, which the fleet test puts in front of two daemons.
source "$(dirname "$0")/common.sh"

conda_install traefik traefik=3.7.1
