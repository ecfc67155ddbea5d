#!/usr/bin/env bash
# Installs the apps of the quick tasks, beyond those of setup-apps.sh.
source "$(dirname "$0")/common.sh"

pip_install django django==5.2.8
pip_install fava fava==1.30.16
