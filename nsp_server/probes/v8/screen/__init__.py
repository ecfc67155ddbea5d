"""A tab's screen: reading it, and operating it with real input. `inpage/` is the code that runs in each document."""
