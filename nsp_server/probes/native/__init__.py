"""C and C++ programs, read from outside while they run."""
