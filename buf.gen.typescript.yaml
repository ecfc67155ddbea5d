# TypeScript stubs, for examples/typescript. Its package.json pins the plugin.
version: v2
clean: true
plugins:
  - local: examples/typescript/node_modules/.bin/protoc-gen-es
    out: examples/typescript/gen
    opt: [target=ts, import_extension=js]
