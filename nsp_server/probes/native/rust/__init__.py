"""Rust programs: whose statics are the app's, and what Rust's types mean."""
