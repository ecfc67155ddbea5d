"""NSP's agent in a Python app. Until a daemon connects, it is one thread that waits, and imports nothing more."""

from .wire.listener import start

__all__ = ["start"]
