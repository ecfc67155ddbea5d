# Shared by scripts/generate and the steps that build and check stubs.

# Go's plugins and its example run for a moment, and compile much sooner unoptimised.
export GOFLAGS="${GOFLAGS:-} -buildvcs=false '-gcflags=all=-N -l -dwarf=false'"

# The contract as it was last generated, which `buf breaking` compares the proto with.
BASELINE=proto/baseline.json

# write_committed_stubs ROOT: writes the Python stubs and the baseline where they belong under ROOT.
write_committed_stubs() {
  local root="$1" raw file
  raw=$(mktemp -d)
  buf generate --output "$raw"
  mkdir -p "$root/nsp_client/v1" "$root/proto"
  rm -f "$root"/nsp_client/v1/*_pb2*
  for file in "$raw"/nsp/v1/*_pb2.py* "$raw"/nsp/v1/service_pb2_grpc.py*; do
    # protoc imports by the proto's path, and the stubs live inside the SDK.
    sed -E "s/^from nsp\.v1 import/from nsp_client.v1 import/; s/'nsp\.v1\.([a-z]+_pb2)'/'nsp_client.v1.\1'/" \
      "$file" >"$root/nsp_client/v1/${file##*/}"
  done
  rm -r "$raw"
  buf build --exclude-source-info --as-file-descriptor-set --output "$root/$BASELINE"
}
