"""The inspector: a static page under /ui that speaks to the REST routes, and the tickets that let it in."""

from nsp_server.gateway.inspector.routes import mount

__all__ = ["mount"]
