"""From one run of a task to a named action: its steps, its parameters and its postcondition. No I/O."""
