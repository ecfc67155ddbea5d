"""One check serves every surface: gRPC and the SDK, REST, the command line and MCP."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from nsp_client import NSPAuthError
from tests.e2e.agents.agent import agent
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import SIGNATURE, Stub, make_key, refusal_of
from tests.support.browser import until
from tests.support.daemon import NSP, Daemon
from tests.targets.native.target import CppWarehouse

# What each scope adds to reading.
ALLOWS = {"read": set(), "write": {"count", "signal", "detach"}, "irreversible": {"ship"}, "invoke": {"trial"}}
READS = {"apps", "attach", "state", "schema", "verify", "watch", "journal", "look"}


@pytest.fixture(scope="module")
def other():
    with CppWarehouse() as other:
        yield other


@pytest.fixture(scope="module")
def daemon(app, other, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid, other.pid], signature=SIGNATURE) as daemon:
        (daemon.home / "signatures" / "other.toml").write_text(
            'name = "Annex"\n[match]\nruntime = "native"\nidentity = "*/warehouse"\n'
            '[actions.set_calls]\ncall = "warehouse.calls"\nparameters = [{ name = "to", type = "number" }]'
        )
        until(lambda: "set_calls" in daemon.blocking().attach(other.pid).actions, "the second signature")
        yield daemon


def over_grpc(daemon, secret, **named):
    """The code and the message that each kind of request gets."""
    stub = Stub(daemon, secret)
    requests = {
        "apps": ("ListApps", {}),
        "journal": ("ListJournal", {}),
        "attach": ("Attach", named),
        "state": ("GetState", named),
        "schema": ("GetSchema", named),
        "watch": ("Watch", named),
        "verify": ("Verify", named | {"expression": "true"}),
        **{action: ("Execute", named | {"action": action}) for action in ("look", "count", "ship")},
        "signal": ("Attach", named | {"signal": True}),
        "trial": ("Attach", named | {"trial_signature": SIGNATURE}),
        "detach": ("Detach", named),
    }
    with stub:
        return {kind: stub.refusal(method, **fields) for kind, (method, fields) in requests.items()}


def over_rest(daemon, secret, **named):
    (app,) = named.values()
    requests = {
        "apps": ("/apps", None),
        "journal": ("/journal", None),
        "attach": ("/attach", named),
        **{kind: (f"/{kind}/{app}", None) for kind in ("state", "schema", "watch")},
        "verify": ("/verify", named | {"expression": "true"}),
        **{action: ("/action", named | {"action": action}) for action in ("look", "count", "ship")},
        "signal": ("/attach", named | {"signal": True}),
        "trial": ("/attach", named | {"trial_signature": SIGNATURE}),
        "detach": ("/detach", named),
    }
    answers = {}
    with Rest(daemon, secret) as rest:
        for kind, (path, body) in requests.items():
            with rest.stream("POST" if body else "GET", path, json=body) as reply:
                answers[kind] = ("ok", "") if reply.is_success else tuple(json.loads(reply.read()).values())
    return answers


def codes(answers):
    return {kind: code for kind, (code, _) in answers.items()}


def limited_key(daemon, app, *scopes):
    (identity,) = (listed.identity for listed in daemon.blocking().list_apps() if listed.pid == app.pid)
    return make_key(daemon, "read", *scopes, apps=[identity]).secret


@pytest.mark.parametrize("surface", [over_grpc, over_rest])
@pytest.mark.parametrize("scope", ALLOWS)
def test_a_scope_allows_its_own_requests_and_no_others(daemon, app, surface, scope):
    calls = int(app.tell("calls"))
    answers = codes(surface(daemon, make_key(daemon, "read", scope).secret, pid=app.pid))
    assert answers == {kind: "ok" if kind in READS | ALLOWS[scope] else "forbidden" for kind in answers}
    assert int(app.tell("calls")) == calls + len(ALLOWS[scope] & {"count", "ship"})


@pytest.mark.parametrize("surface", [over_grpc, over_rest])
def test_a_wrong_revoked_or_expired_key_can_do_nothing(daemon, app, surface):
    revoked, expired = make_key(daemon, *ALLOWS), make_key(daemon, *ALLOWS, expires_at=time.time())
    revoked.revoke()
    for secret in (daemon.key[:-1], revoked.secret, expired.secret):
        assert set(codes(surface(daemon, secret, pid=app.pid)).values()) == {"unauthorized"}


@pytest.mark.parametrize("surface", [over_grpc, over_rest])
def test_to_a_limited_key_another_app_is_as_one_that_does_not_exist(daemon, app, other, surface):
    secret = limited_key(daemon, app, *ALLOWS)
    assert set(codes(surface(daemon, secret, pid=app.pid)).values()) == {"ok"}
    real_id = daemon.blocking().attach(other.pid).app_id
    for field, real, absent in (("pid", other.pid, 2**31 - 1), ("app_id", real_id, "native-000000000000")):
        about_real, about_absent = (surface(daemon, secret, **{field: name}) for name in (real, absent))
        assert codes(about_real)["state"] == "app_not_found"
        assert repr(about_real).replace(str(real), str(absent)) == repr(about_absent)


def test_a_limited_key_lists_only_its_app_and_its_journal(daemon, app, other):
    owner, secret = daemon.blocking(), limited_key(daemon, app)
    annex = owner.attach(other.pid)
    assert owner.attach(app.pid).execute("look").success
    assert annex.execute("set_calls", {"to": 5}).success
    limited = daemon.blocking(secret)
    assert [listed.pid for listed in limited.list_apps()] == [app.pid]
    assert {entry.pid for entry in limited.list_journal().entries} == {app.pid}
    assert not limited.list_journal(app_id=annex.app_id).entries
    with Rest(daemon, secret) as rest:
        assert [listed["pid"] for listed in rest.read("/apps")["apps"]] == [app.pid]
        assert {entry["pid"] for entry in rest.read("/journal")["entries"]} == {app.pid}
        assert rest.get("/metrics").status_code == 403


def test_one_keys_idempotency_key_tells_another_nothing(daemon, app):
    first, second = (daemon.blocking(make_key(daemon, "read", "write").secret).attach(app.pid) for _ in range(2))
    assert first.execute("look", idempotency_key="mine").result == "Central"
    assert second.execute("count", idempotency_key="mine").result == int(app.tell("calls"))


async def test_the_command_line_and_mcp_have_only_their_keys_rights(daemon, app, other):
    calls = app.tell("calls")
    environment = daemon.environment | {"NSP_API_KEY": limited_key(daemon, app), "NSP_TARGET": daemon.target}
    refused = subprocess.run([*NSP, "run", str(app.pid), "count"], env=environment, capture_output=True, text=True)
    assert refused.returncode and "lacks the `write` scope" in refused.stderr
    async with agent(environment) as model:
        listing = await model.use("list_apps")
        assert "Depot" in listing and "Annex" not in listing
        assert "No app" in await model.fail("get_state", app=str(other.pid))
        assert "lacks the `write` scope" in await model.fail("execute_action", app="Depot", action="count")
    assert app.tell("calls") == calls


def test_keys_are_made_listed_and_revoked_from_the_command_line(daemon, app):
    app_id = daemon.blocking().attach(app.pid).app_id
    secret = daemon.cli("keys", "create", "robot", "--scope=write", f"--app={app_id}", "--expires=1h").stdout.strip()
    done = daemon.blocking(secret).attach(app.pid).execute("count")
    (entry,) = json.loads(daemon.cli("journal", "--limit=1", "--json").stdout)["entries"]
    assert (entry["key_name"], entry["result"]["action_id"]) == ("robot", done.action_id)
    assert daemon.cli("keys", "revoke", "robot").returncode == 0
    assert "revoked" in refusal_of(daemon.blocking(secret).list_apps)[1]
    listing = daemon.cli("keys", "list", "--json").stdout
    (robot,) = (key for key in json.loads(listing) if key["name"] == "robot")
    assert (robot["scopes"], robot["apps"], robot["status"]) == (["read", "write"], [app_id], "revoked")
    assert secret not in listing


@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_the_end_of_a_key_ends_its_watches_and_verifies_on_an_app_that_is_still(daemon, app, ending):
    key = make_key(daemon, "read")
    session = daemon.blocking(key.secret).attach(app.pid)
    with Rest(daemon) as rest, session.watch() as stream, ThreadPoolExecutor() as threads:
        waiting = threads.submit(refusal_of, session.verify, "false", timeout_ms=30_000)
        until(lambda: rest.gauge("nsp_waiters"), "the verify")
        key.revoke() if ending == "revoked" else key.expire()
        with pytest.raises(NSPAuthError, match=ending):
            stream.next(60)
        assert waiting.result()[0] == "unauthorized"
        until(lambda: not rest.gauge("nsp_watchers"), "the watcher's place to be freed")


def test_an_action_that_is_queued_when_its_key_is_revoked_does_not_run(daemon, app):
    key, calls = make_key(daemon, "read", "write"), int(app.tell("calls"))
    owners, agents = daemon.blocking().attach(app.pid), daemon.blocking(key.secret).attach(app.pid)
    with Rest(daemon) as rest, ThreadPoolExecutor() as threads:
        revision = owners.get("warehouse.revision")
        ahead = threads.submit(
            owners.execute, "count", verify_expression=f"warehouse.revision > {revision}", verify_timeout_ms=30_000
        )
        until(lambda: int(app.tell("calls")) > calls, "the first action")
        queued = threads.submit(refusal_of, agents.execute, "count", timeout_ms=60_000)
        until(lambda: rest.gauge("nsp_waiters") == 2, "the second action")
        key.revoke()
        app.tell("bump")
        assert (ahead.result().success, queued.result()[0]) == (True, "unauthorized")
    assert int(app.tell("calls")) == calls + 1
