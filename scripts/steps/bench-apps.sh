#!/usr/bin/env bash
# Installs the third-party apps that only the scorecard and the tasks drive.
source "$(dirname "$0")/common.sh"

npm_install swagger-ui swagger-ui-dist@5.36.0
npm_install monaco monaco-editor@0.58.0
npm_install ungit ungit@1.5.30

for app in marimo==0.25.2 optuna-dashboard==0.21.0 gradio==6.31.0; do
  pip_install "${app%==*}" "$app"
done

# Excalidraw is published as a component, so it is bundled into a page.
entry="$PWD/tests/targets/web/pages/excalidraw/source.js"
build_excalidraw() {
  npm install --prefix . --silent --no-audit --no-fund --ignore-scripts "$@" &&
    node_modules/.bin/esbuild --bundle --minify --format=esm --splitting --conditions=production \
      --loader:.woff2=file --log-level=error --outdir=node_modules/site --entry-names=main <"$entry"
}
packages=(@excalidraw/excalidraw@0.18.1 react@19.1.0 react-dom@19.1.0 esbuild@0.28.2)
cached excalidraw "${packages[*]} $(cksum <"$entry")" build_excalidraw "${packages[@]}"
