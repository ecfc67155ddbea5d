#!/usr/bin/env bash
# Installs the rich text editors that the screen's tests type into, and the bundler that joins their modules.
source "$(dirname "$0")/common.sh"

npm_install editors esbuild@0.28.2 quill@2.0.3 codemirror@6.0.2 monaco-editor@0.58.0 lexical@0.52.0 \
  @lexical/rich-text@0.52.0 prosemirror-view@1.42.9 prosemirror-state@1.4.4 prosemirror-schema-basic@1.2.5 \
  prosemirror-commands@1.7.2 prosemirror-keymap@1.2.3 ace-builds@1.37.5
