"""What outlives the daemon, in one SQLite file: keys, the journal, app ids and schema versions."""
