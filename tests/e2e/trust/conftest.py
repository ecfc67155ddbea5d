from types import SimpleNamespace

import pytest
import trustme

from tests.e2e.trust.support import SIGNATURE
from tests.targets.v8.target import NodeWarehouse


@pytest.fixture(scope="module")
def app():
    with NodeWarehouse() as app:
        yield app


@pytest.fixture
def daemon(app, serve):
    return serve(app.pid, signature=SIGNATURE)


@pytest.fixture
def pems(tmp_path):
    """An authority, a server and a client of its own, and a stranger whom another signed. `config` is for a daemon."""
    authority = trustme.CA()
    ca, server, client, stranger = (tmp_path / f"{name}.pem" for name in ("ca", "server", "client", "stranger"))
    authority.cert_pem.write_to_path(ca)
    for issuer, path in ((authority, server), (authority, client), (trustme.CA(), stranger)):
        issuer.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(path)
    config = f'[tls]\ncertificate = "{server}"\nprivate_key = "{server}"\n'
    return SimpleNamespace(
        ca=ca, client=client, stranger=stranger, config=config, mutual_config=f'{config}client_ca = "{ca}"\n'
    )
