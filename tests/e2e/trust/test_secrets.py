"""Secrets planted in each runtime's app appear in no reply, log or database file."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from nsp_client import NSPAuthError
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import SIGNATURE, make_key
from tests.support.daemon import Daemon
from tests.targets.v8.target import PageWarehouse
from tests.targets.vault.programs import MARKS, VAULTS

SECRET_FIELDS = ("password", "apiKey", "pin", "link", "note", "header.value", "history")
RESERVED = {"jvm": ("__jvm_invoke__", "class", "vault.Main$Vault"), "clr": ("__clr_invoke__", "type", "Vault")}


def pytest_generate_tests(metafunc):
    if "live" not in metafunc.fixturenames:
        return
    needs_methods = metafunc.definition.get_closest_marker("methods")
    targets = [target for target in VAULTS if target.has_methods or not needs_methods]
    if "reserved" in metafunc.function.__name__:
        targets = [target for target in targets if target.runtime in RESERVED]
    metafunc.parametrize("live", targets, ids=lambda target: target.label, indirect=True)


def clean(shown):
    """Gives back what it was given, once it has found no secret there."""
    text = shown if isinstance(shown, str) else repr(shown)
    leaks = [text[max(at - 80, 0) : at + 40] for mark in MARKS if (at := text.find(mark)) >= 0]
    assert not leaks
    return shown


def assert_nothing_stored(daemon):
    files = [path for path in daemon.home.rglob("*") if path.is_file()]
    assert {"nsp.db", "nsp.db-wal", "daemon.log"} <= {path.name for path in files}
    for path in files:
        clean(path.read_bytes())
        assert daemon.key.encode() not in path.read_bytes()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """Starts each runtime's app once, under one daemon."""
    with ExitStack() as stack:
        apps = {target: stack.enter_context(target()) for target in VAULTS}
        pids = [app.pid for app in apps.values()]
        yield apps, stack.enter_context(Daemon(tmp_path_factory.mktemp("home"), pids, config='log_level = "debug"'))


@pytest.fixture
def live(request, running):
    app, daemon = running[0][request.param], running[1]
    with Rest(daemon) as rest:
        session = daemon.blocking().wait_for_app(app.pid)
        yield SimpleNamespace(app=app, root=app.root, pid=app.pid, daemon=daemon, rest=rest, session=session)
    clean(rest_journal(daemon))
    assert_nothing_stored(daemon)


def rest_journal(daemon):
    with Rest(daemon) as rest:
        return rest.read("/journal", page_size=1000)


def test_not_in_the_state_the_schema_or_the_list_of_apps(live):
    objects = clean(live.rest.read(f"/state/{live.pid}"))["objects"]
    assert all("[redacted]" in objects[f"{live.root}.{field}"] for field in SECRET_FIELDS)
    assert objects[f"{live.root}.link"] == "postgres://[redacted]@db/shop"
    assert "ann" in objects.values()
    clean((live.session.state.objects, live.session.actions, live.session.schema()))
    clean((live.rest.read(f"/schema/{live.pid}"), live.rest.read("/apps"), live.rest.get("/metrics").text))


async def test_not_in_a_delta_or_its_changed_fields(live):
    async with live.rest.websocket(f"/watch/{live.pid}?snapshot=true") as receive:
        clean(await receive())
        with live.session.watch() as stream:
            live.app.tell("rotate")
            changed = set()
            while f"{live.root}.link" not in changed:
                changed.update(clean(await receive())["changed_keys"])
            clean(stream.next(60).values)
    # Not even that it changed.
    assert f"{live.root}.password" not in changed


def test_an_expression_cannot_guess_one_piece_by_piece(live):
    everything = f"JSON.stringify({live.root})"
    assert clean(live.session.verify(live.root)).computed_value["name"] == "Central"
    for guess in (f"{everything}.includes('PLAN')", f"{live.root}.password[0] === 'P'", f"{live.root}.pin > 0"):
        for asked in (guess, f"!({guess})"):
            verdict = live.session.verify(asked, timeout_ms=100)
            assert not verdict.passed and "cannot tell" in verdict.explanation
    clean(live.session.verify(f"{live.root}.sessions.PLAN", timeout_ms=100))


@pytest.mark.parametrize("walk", ["depth = 1", "string_length = 100"])
def test_not_in_data_that_was_cut_and_is_fetched(live, serve, walk):
    live.session.detach()
    session = serve(live.pid, config=f"[walk]\n{walk}").blocking().attach(live.pid)
    clean((session.state.objects, session.state.truncated))
    for field in SECRET_FIELDS:
        key = f"{live.root}.{field}"
        clean((session.read(key).objects, session.verify(key, timeout_ms=100)))
        for part in ("[16]", ".length", ".value", ".value[16]"):
            assert not session.read(key + part).objects
    assert clean(session.read(f"{live.root}.header").objects)[f"{live.root}.header.name"] == "Authorization"


def test_not_in_a_drafted_signature(live, tmp_path):
    assert clean(live.daemon.cli("signature", "draft", live.pid, "--output", tmp_path / "draft.toml")).returncode == 0
    assert "password" in clean((tmp_path / "draft.toml").read_text())


@pytest.mark.methods
def test_not_in_a_result_or_an_error(live):
    def run(method):
        return clean(live.rest.ask("/action", pid=live.pid, action=f"{live.root}.{method}"))

    assert run("getPassword")["result"] == "[redacted]"
    assert run("describe")["result"] == "Central uses [redacted]"
    assert run("whole")["result"]["name"] == "Central"
    assert "[redacted] does not open postgres://[redacted]@db" in run("fail")["error_message"]


@pytest.mark.methods
def test_a_secret_parameter_reaches_the_app_and_not_the_journal(live):
    secret = "PLANTED given by the caller"
    condition = f"$params.password.length > 0 && $params.password === '{secret}' && $params.password"
    assert live.session.execute(f"{live.root}.login", {"password": secret}, verify_expression=condition).success
    assert clean(rest_journal(live.daemon))["entries"][0]["parameters"] == {"password": "[redacted]"}
    clean(live.session.execute(f"{live.root}.fail"))


def test_not_through_the_reserved_actions(live):
    action, naming, name = RESERVED[live.app.runtime]
    getters = ["getPassword", "getApiKey", "getPin", "getLink", "getHeader", "getSessions", "getHistory"]
    for method in (*(g.replace("get", "get_") if naming == "type" else g for g in getters), "describe", "whole"):
        done = live.session.execute(action, {naming: name, "method": method}, verify=False)
        assert "[redacted" in repr(clean(done).result), done
    assert clean(live.session.execute(action, {naming: name, "method": "fail"}, verify=False)).outcome == "failed"
    if naming == "type":
        assert clean(live.session.clr.heap_snapshot_for_type("Vault"))["name"] == "Central"
        clean(live.session.clr.heap_snapshot())


@pytest.mark.parametrize("field", ["apiKey", "link"])
def test_the_reserved_actions_do_not_take_a_secret_apart(live, field):
    action, naming, _ = RESERVED[live.app.runtime]
    string, method = ("java.lang.String", "startsWith") if naming == "class" else ("System.String", "StartsWith")
    parameters = {naming: string, "method": method, "args": ["PL"], "instance": f"{live.root}.{field}"}
    with pytest.raises(NSPAuthError, match="names a secret"):
        live.session.execute(action, parameters, verify=False)


def test_the_reserved_actions_need_the_invoke_scope(live):
    action, naming, name = RESERVED[live.app.runtime]
    for scopes, status in ((("read", "write", "irreversible"), 403), (("read", "invoke"), 200)):
        with Rest(live.daemon, make_key(live.daemon, *scopes).secret) as rest:
            body = {"pid": live.pid, "action": action, "parameters": {naming: name, "method": "describe"}}
            assert rest.post("/action", json=body | {"verify": False}).status_code == status


def test_not_in_a_tabs_address_title_or_state(serve, tmp_path):
    with PageWarehouse() as tab:
        tab.evaluate("""
            history.replaceState(null, "", "/callback?state=1&access_token=PLANTED1#id_token=PLANTED2");
            document.title = "Callback?access_token=PLANTED1";
            warehouse.saved = JSON.stringify({theme: "dark", refreshToken: "PLANTED3"});
        """)
        daemon = serve(tab.process.pid, config='log_level = "debug"')
        with Rest(daemon) as rest:
            clean(rest.read("/apps"))
            state = clean(rest.read(f"/state/{tab.pid}"))
            assert state["context"]["url"].endswith("?state=1&access_token=[redacted]#id_token=[redacted]")
            assert "dark" in repr(state["objects"])
            done = rest.ask("/action", pid=tab.pid, action="warehouse.restock", parameters={"sku": "A-1", "amount": 1})
            clean((done, rest.read("/apps"), rest.read("/journal")))
        clean(daemon.cli("signature", "draft", tab.pid, "--output", tmp_path / "draft.toml"))
        clean((tmp_path / "draft.toml").read_text())
        assert_nothing_stored(daemon)


@pytest.mark.parametrize("password", ["zq7", 'PLANTED "quoted" \\', "PLANTED-" + "long" * 40])
def test_a_failed_condition_does_not_put_a_secret_parameter_in_the_journal(app, serve, password):
    check = '[actions.check]\ncall = "() => false"\nparameters = [{ name = "password", type = "string" }]'
    daemon = serve(app.pid, signature=SIGNATURE + check)
    condition = "$params.password === warehouse.name || warehouse[$params.password].ok"
    done = (
        daemon.blocking()
        .attach(app.pid)
        .execute(
            "check",
            {"password": password},
            verify_expression=condition,
            verify_timeout_ms=100,
        )
    )
    (entry,) = rest_journal(daemon)["entries"]
    assert done.outcome == "unverified" and "[redacted]" in entry["result"]["error_message"]
    assert password[:7] not in repr(entry)


def test_a_dry_run_hides_nothing_from_others(app, daemon):
    session = daemon.blocking().attach(app.pid)
    session.execute("warehouse.restock", {"sku": "A-1", "amount": {"password": "Central"}}, dry_run=True)
    assert session.execute("look").result == session.refresh(True).objects["warehouse.name"] == "Central"


def test_a_signature_with_a_typo_hides_its_keys_from_the_start(app, serve):
    rules = '[state]\n"depot.title" = "warehouse.name"\n[redact]\nadd = "depot.title"\n[veiws]\n'
    objects = serve(app.pid, signature=SIGNATURE + rules).blocking().attach(app.pid).state.objects
    assert (objects["warehouse.name"], objects["warehouse.revision"]) == ("[redacted]", 0)


FORM = """
    const host = document.body.appendChild(document.createElement("div"));
    const [early, late] = [document.body, host.attachShadow({ mode: "open" })].map((parent) =>
      Object.assign(parent.appendChild(document.createElement("input")), { type: "password" }));
    warehouse.confirm = early.value = "sunshine";
    late.oninput = () => (warehouse.again = late.value);
    window.type = (text) => {
      late.focus();
      document.execCommand("insertText", false, text);
      host.remove();
    };
    0;
"""


def test_what_a_person_typed_into_a_password_field_is_hidden_with_no_screen_read(serve):
    with PageWarehouse() as tab:
        tab.evaluate(FORM)
        session = serve(tab.process.pid).blocking().wait_for_app(tab.pid)
        assert session.get("warehouse.confirm") == "[redacted]"
        tab.evaluate("type('moonlight')")
        objects = session.refresh(True).objects
        assert (objects["warehouse.again"], objects["warehouse.name"]) == ("[redacted]", "Central")
        assert "sunshine" not in repr(objects) and "moonlight" not in repr(objects)


def test_bytes_and_list_items_past_a_cut_are_judged_with_their_neighbours(serve):
    with PageWarehouse() as tab:
        tab.evaluate("""
            const body = new TextEncoder().encode('{"password": "PLANTED"}');
            warehouse.a = { b: { c: { argv: ["--password", "PLANTED", "-v"], body } } };
        """)
        session = serve(tab.process.pid, config="[walk]\ndepth = 3").blocking().wait_for_app(tab.pid)
        for key, shown in (("argv[1]", "[redacted]"), ("argv[2]", "-v"), ("body[15]", "[redacted]")):
            assert list(session.read(f"warehouse.a.b.c.{key}").objects.values()) == [shown]
