import sys
from types import SimpleNamespace

import pytest

from tests.support.daemon import Daemon
from tests.targets.clr import dotnet


@pytest.fixture(scope="module", params=[8] if sys.platform == "win32" else [8, 10], ids="net{}".format)
def major(request):
    return request.param


@pytest.fixture(scope="module")
async def gallery(major, tmp_path_factory):
    """The gallery with a UI thread and some garbage, its daemon and a session, shared by a module's tests."""
    with dotnet.gallery(major, "ui") as app, Daemon(tmp_path_factory.mktemp("home"), [app.pid]) as daemon:
        app.tell("litter")
        async with daemon.client() as client:
            yield SimpleNamespace(app=app, daemon=daemon, client=client, session=await client.wait_for_app(app.pid))
        print(daemon.log.read_text())
