"""The generated stubs of `nsp.v1`. Run `scripts/generate` after changing the proto."""
