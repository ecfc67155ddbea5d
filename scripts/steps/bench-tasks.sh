#!/usr/bin/env bash
# Installs the apps and the peer that only the task benchmarks need.
source "$(dirname "$0")/common.sh"

conda_install syncthing syncthing=2.0.15
conda_install gitea gitea=1.25.5
pip_install fava fava==1.30.16
pip_install tensorboard tensorboard==2.21.0 setuptools==80.9.0
pip_install mlflow mlflow==3.18.0
pip_install prefect prefect==3.9.1
npm_install verdaccio verdaccio@6.10.4
npm_install agent-browser agent-browser@0.41.2
chmod +x "$NSP_TEST_CACHE"/agent-browser/node_modules/agent-browser/bin/*
# Only its pages are used.
cached miniwob 1.1.0 uv pip install --quiet --no-deps --target . --python "$PWD/.venv/bin/python" miniwob==1.1.0
