#!/usr/bin/env bash
# Installs what the quick tasks need beyond setup-apps.sh.
source "$(dirname "$0")/common.sh"

pip_install django django==5.2.8
