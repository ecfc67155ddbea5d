"""Offers the gRPC generator that is built into grpcio-tools as a plugin, which is the form that buf can run."""

import sys
import tempfile
from pathlib import Path

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc

request = CodeGeneratorRequest.FromString(sys.stdin.buffer.read())
response = CodeGeneratorResponse(supported_features=CodeGeneratorResponse.FEATURE_PROTO3_OPTIONAL)
with tempfile.TemporaryDirectory() as scratch:
    descriptors = Path(scratch, "descriptors")
    descriptors.write_bytes(FileDescriptorSet(file=request.proto_file).SerializeToString())
    options = [f"--descriptor_set_in={descriptors}", f"--grpc_python_out={scratch}"]
    if protoc.main(["protoc", *options, *request.file_to_generate]):
        sys.exit(1)
    for path in Path(scratch).rglob("*.py"):
        response.file.add(name=path.relative_to(scratch).as_posix(), content=path.read_text())
sys.stdout.buffer.write(response.SerializeToString())
