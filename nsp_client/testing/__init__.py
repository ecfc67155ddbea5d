"""Starts an app under a daemon that sees nothing else, for tests and scripts. `plugin` offers it to pytest."""

from nsp_client.testing.app import LaunchedApp, launch
from nsp_client.testing.daemon import Daemon

__all__ = ["Daemon", "LaunchedApp", "launch"]
