"""CPython programs, through an agent that uses the standard library alone."""
