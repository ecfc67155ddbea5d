"""Whole tasks on third-party apps, each judged by the app's own backend or storage. See docs/tasks.md."""
