"""The `nsp` command, and the wiring of the daemon."""
