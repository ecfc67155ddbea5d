# The Python stubs, which are committed. `scripts/generate` runs this.
version: v2
plugins:
  - protoc_builtin: python
    protoc_path: [python, -m, grpc_tools.protoc]
    out: .
  - local: [python, scripts/steps/protoc_gen_grpc_python.py]
    out: .
  - local: protoc-gen-mypy
    out: .
    opt: quiet
  - local: protoc-gen-mypy_grpc
    out: .
    opt: quiet
