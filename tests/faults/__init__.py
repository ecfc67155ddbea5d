"""The seeded fault run, which the tests run short and `scripts/bench faults` runs long."""
