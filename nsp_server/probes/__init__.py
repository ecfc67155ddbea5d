"""One probe per runtime, behind `interface.py`.

A probe detects, attaches, captures, invokes and closes. Confidence, gates, redaction, schema versions,
history and verification live above it, once. Probes never import each other.
"""
