"""What an app is read from: its model and its screen. Each has its own ledger, and costs nothing until read."""
