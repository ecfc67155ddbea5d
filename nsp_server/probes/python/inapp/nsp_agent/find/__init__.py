"""Where the app keeps its data."""
