"""The screen, for every toolkit: its keys, its REFs and the choice of a target. No I/O."""
