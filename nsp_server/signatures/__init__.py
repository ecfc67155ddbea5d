"""Signature files: what NSP knows about one app, kept as TOML and nowhere else."""
