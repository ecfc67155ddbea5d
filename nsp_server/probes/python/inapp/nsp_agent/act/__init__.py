"""Describing and calling the app's functions."""
