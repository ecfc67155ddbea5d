"""The NSP daemon, its probes and its command line."""
