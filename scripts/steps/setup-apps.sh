#!/usr/bin/env bash
# Builds the corpus of small web apps, and installs the third-party apps that tests drive.
source "$(dirname "$0")/common.sh"

corpus="$PWD/tests/targets/web/corpus"

install_frameworks() {
  cp "$corpus/package.json" .
  npm install --silent --no-audit --no-fund --ignore-scripts --legacy-peer-deps
}

build_corpus() {
  cp -R "$corpus/." .
  ln -s ../frameworks/node_modules node_modules
  "$new_node/node" build.mjs
}

install_jupyterlab() {
  uv venv --quiet env
  uv pip install --quiet --python env/bin/python "$1"
}

# Angular's compiler and Node-RED need a newer Node than most systems have.
conda_install node-24 nodejs=24.16.0
new_node="$NSP_TEST_CACHE/node-24/env/bin"

if [ -x "$new_node/node" ] && command -v npm >/dev/null; then
  cached frameworks "$(cksum <"$corpus/package.json")" install_frameworks
  PATH="$new_node:$PATH" cached corpus "$(cd "$corpus" && find . -type f | sort | xargs cksum | cksum)" build_corpus
fi

nest="$PWD/tests/targets/web/nest"
build_nest() {
  cp -R "$nest/." .
  npm install --silent --no-audit --no-fund --ignore-scripts && node_modules/.bin/tsc
}
if command -v npm >/dev/null; then cached nest "$(cat "$nest"/* | cksum)" build_nest; fi

npm_install todomvc todomvc@0.1.1
npm_install tiddlywiki tiddlywiki@5.4.1
npm_install maildev maildev@3.0.0
npm_install node-red node-red@5.0.7
cached jupyterlab 4.7.0 install_jupyterlab jupyterlab==4.7.0
