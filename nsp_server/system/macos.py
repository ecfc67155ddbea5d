"""Where macOS differs from Linux. It follows Apple's manual pages, and has been run only against stand-ins."""

import fcntl
import os

# setrlimit(2) refuses a soft limit on open files above this, though it reports no hard limit.
OPEN_MAX = 10240

_F_FULLFSYNC = 51


def sync(file: int) -> None:
    """fsync(2) leaves the data in the drive's own cache. Some file systems, such as SMB, can do no better."""
    try:
        fcntl.fcntl(file, _F_FULLFSYNC)
    except OSError:
        os.fsync(file)
