"""The same bridge under Mono. `bridge/` here has the files that take the place of .NET's, and what Mono lacks."""
