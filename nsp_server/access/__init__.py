"""Who may do what, and how often. Every surface goes through the one `Guard`."""
