"""Reading values without running any of the app's code."""
