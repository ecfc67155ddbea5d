"""Go programs: whose variables are the app's, and what Go's types mean."""
