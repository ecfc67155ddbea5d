"""The .NET probe.

Two things are loaded into the app, through its diagnostics socket or by `nsp launch`. `profiler/` is a small C
library that answers what managed code cannot: which classes are initialised, where fields lie, and what is on the
heap. `bridge/` is a startup hook that walks and calls, and speaks the agent protocol through shared memory.
"""
