"""From a binary's debug information to its variables and their shapes."""
