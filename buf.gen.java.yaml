# Java stubs, for examples/java. Its pom.xml pins protoc and the plugin.
version: v2
clean: true
plugins:
  - protoc_builtin: java
    protoc_path: examples/java/target/plugins/protoc.exe
    out: examples/java/gen
  - local: examples/java/target/plugins/protoc-gen-grpc-java.exe
    out: examples/java/gen
