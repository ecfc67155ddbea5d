"""`python -m tests.targets.web APP...` serves the apps on loopback until it is interrupted or terminated."""

import signal
import sys
from contextlib import ExitStack, suppress

from tests.targets.web.drivers import DRIVERS

names = sys.argv[1:]
if not names or not set(names) <= set(DRIVERS):
    sys.exit(f"Name one or more of: {' '.join(DRIVERS)}")

signal.signal(signal.SIGTERM, signal.default_int_handler)
with ExitStack() as running, suppress(KeyboardInterrupt):
    for name in names:
        site = running.enter_context(DRIVERS[name].start())
        print(name, site.url + DRIVERS[name].path, *([f"pid {site.process.pid}"] if site.process else []), flush=True)
    signal.pause()
