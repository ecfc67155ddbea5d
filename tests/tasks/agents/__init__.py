"""The tools that do a task: NSP and its peers. Each is driven by the same script, in `runner.attempt`."""
