"""Keeps secrets out of what clients see: by their names, by their shapes, and by their values once those are known."""
