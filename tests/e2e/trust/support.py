"""Keys, a signature and a plain gRPC client."""

from contextlib import closing
from types import SimpleNamespace

import grpc

from nsp_client import NSPError
from nsp_client.errors import translate
from nsp_client.v1 import service_pb2
from nsp_client.v1.service_pb2_grpc import SubstrateServiceStub
from nsp_server.access.keys import KeyStore, Scope
from nsp_server.store.database import open_database

# One action of each kind, on the warehouse in Node.
SIGNATURE = """
name = "Depot"
[match]
runtime = "v8"
identity = "*/v8/main.js"

[actions.look]
call = "() => warehouse.name"
reversibility = "read"

[actions.count]
call = "() => ++warehouse.calls"
reversibility = "reversible_write"

[actions.ship]
call = "() => ++warehouse.calls"

[actions.ship_slowly]
call = "() => new Promise(() => ++warehouse.calls)"
"""


def make_key(daemon, *scopes, apps=(), expires_at=None):
    """As `nsp keys create` does, without the cost of starting it."""
    path = daemon.home / "nsp.db"
    with closing(open_database(path)) as database:
        key, secret = KeyStore(database).create("agent", map(Scope, scopes), apps, expires_at)

    def revoke():
        with closing(open_database(path)) as database:
            KeyStore(database).revoke(key.id)

    def expire():
        with closing(open_database(path)) as database:
            database.execute("UPDATE keys SET expires_at = created_at WHERE id = ?", (key.id,))

    return SimpleNamespace(secret=secret, revoke=revoke, expire=expire)


def refusal_of(call, *arguments, **options):
    """The code and the message with which a call of the SDK's is refused."""
    try:
        call(*arguments, **options)
    except NSPError as error:
        return error.code, error.message
    return "ok", ""


class Stub(SubstrateServiceStub):
    """The generated client on a connection of its own, which sends what the SDK would not."""

    def __init__(self, daemon, secret=None):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(daemon.target, options)
        self.options = {"metadata": [("x-substrate-key", secret or daemon.key)], "timeout": 60}
        super().__init__(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()

    def refusal(self, method, request=None, **fields):
        """`request` may be any bytes."""
        if request is None:
            request = getattr(service_pb2, f"{method}Request")(**fields).SerializeToString()
        call = self.channel.unary_stream(f"/nsp.v1.SubstrateService/{method}")(request, **self.options)
        try:
            next(call)
        except grpc.RpcError as error:
            failure = translate(error, "", may_have_acted=False)
            return failure.code, failure.message
        finally:
            call.cancel()
        return "ok", ""
