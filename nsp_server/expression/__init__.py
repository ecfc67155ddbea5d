"""JavaScript expressions over captured state.

They run in QuickJS, in worker processes that can be killed, since the engine's own time limit does not stop every
built-in. A worker mirrors an app's state by deltas, so an evaluation costs what changed and what it reads.
"""
