"""One suite for every probe: each test runs against each runtime's copy of the warehouse."""

from types import SimpleNamespace

import pytest

from tests.support.daemon import Daemon
from tests.targets.registry import TARGETS


def pytest_generate_tests(metafunc):
    if "target" in metafunc.fixturenames:
        needs_methods = metafunc.definition.get_closest_marker("methods")
        targets = [target for target in TARGETS if target.has_methods or not needs_methods]
        metafunc.parametrize("target", targets, ids=lambda target: target.label, scope="module")


@pytest.fixture(scope="module")
async def live(target, tmp_path_factory):
    """The app, its daemon and a session, shared by a module's tests."""
    with target() as app, Daemon(tmp_path_factory.mktemp("home"), [app.process.pid]) as daemon:
        async with daemon.client() as client:
            session = await client.wait_for_app(app.pid)
            yield SimpleNamespace(app=app, daemon=daemon, client=client, session=session, root=app.root)
        print(daemon.log.read_text())
