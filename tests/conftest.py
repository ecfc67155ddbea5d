import os
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.daemon import Daemon

collect_ignore = [] if sys.platform == "win32" else ["windows"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def serve(tmp_path_factory):
    """`serve(pid, ..., signature=, config=)` starts a daemon that is confined to those processes."""
    daemons = []
    with ExitStack() as stack:

        def start(*pids, **options):
            daemons.append(stack.enter_context(Daemon(tmp_path_factory.mktemp("home"), pids, **options)))
            return daemons[-1]

        yield start
    for daemon in daemons:
        # pytest shows this if the test failed.
        print(daemon.log.read_text())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI every test must run. {report.longrepr}"
    return report
