"""A daemon with default settings, but for the rate limits, and a session on one app."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from tests.support.daemon import Daemon


@asynccontextmanager
async def attached(only, app, **options):
    """Yields the daemon, a client and a session."""
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), [only], **options) as daemon:
        async with daemon.client() as client:
            yield daemon, client, await client.wait_for_app(app)
