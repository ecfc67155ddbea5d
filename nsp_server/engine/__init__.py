"""All that is the same for every runtime and every surface.

`service.Engine` is the way in. The directory finds apps and keeps one tracker for each that is attached. A tracker
turns its probe's captures into a redacted, versioned ledger, which reads, verifies, actions and watches share.
"""
