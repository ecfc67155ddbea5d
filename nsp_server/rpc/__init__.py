"""The gRPC service: a thin adapter over the engine."""
