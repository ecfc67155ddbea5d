"""The NSP daemon, its probes and its command line."""

VERSION = "0.1.0"
