import pytest

from tests.e2e.rest.support import Rest
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse

# A busy machine must not cut a walk short.
CONFIG = 'allowed_hosts = ["nsp.test"]\nwalk.time_ms = 9000'


@pytest.fixture(scope="module")
def warehouse():
    with NodeWarehouse() as target:
        yield target


@pytest.fixture(scope="module")
def daemon(warehouse, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [warehouse.pid], config=CONFIG) as running:
        yield running
    assert " error " not in running.log.read_text()


@pytest.fixture(scope="module")
def rest(daemon):
    with Rest(daemon) as client:
        yield client
