import pytest

from nsp_client import NSPInvalidRequestError, NSPProcessDetachedError

SIGNATURE = """
name = "Depot"
discover = false
[match]
{match}
[state]
"depot.title" = "{app.source}.name"
"depot.stock" = "{app.source}.items"
"depot.calls" = "{app.source}.calls"
"depot.revision" = "{app.source}.revision"
[redact]
add = ["depot.title"]
"""
RESTOCK = """
[actions.order]
call = "{app.restock_call}"
reversibility = "reversible_write"
parameters = [{{ name = "sku", type = "string" }}, {{ name = "amount", type = "number", maximum = 9 }}]
postcondition = "depot.calls === before.depot.calls + 1"
"""
SET_REVISION = """
[actions.order]
call = "{app.source}.revision"
reversibility = "reversible_write"
parameters = [{{ name = "amount", type = "number", minimum = 0, maximum = 9 }}]
postcondition = "depot.revision === $params.amount"
"""


async def test_the_app_outlives_detach_and_the_daemon_and_its_exit_ends_a_watch(target, serve):
    with target() as app:
        daemon = serve(app.process.pid)
        async with daemon.client() as client:
            session = await client.wait_for_app(app.pid)
            first, revision = session.state, f"{app.root}.revision"
            await session.detach()
            app.tell("bump")
            assert (await session.refresh()).objects[revision] == 1

            async with session.watch() as stream:
                daemon.kill()
                app.tell("bump")
                daemon.start()
                event = await stream.next(60)
                assert (event.resync_reason, event.state.objects[revision]) == ("restarted", 2)
                assert (event.app_id, event.state.schema_version) == (first.app_id, first.schema_version)

                app.kill()
                with pytest.raises(NSPProcessDetachedError):
                    while await stream.next(60):
                        pass


async def test_a_signature_names_the_app_its_keys_and_its_actions(target, serve):
    with target() as app:
        match = app.match if "runtime" in app.match else f'runtime = "{app.runtime}"\n{app.match}'
        signature = (SIGNATURE + (RESTOCK if app.has_methods else SET_REVISION)).format(app=app, match=match)
        async with serve(app.process.pid, signature=signature).client() as client:
            session = await client.wait_for_app(app.pid)
            functions = [name for name in session.actions if not name.startswith("screen.")]
            assert (session.app_name, session.confidence, functions) == ("Depot", 1.0, ["order"])
            assert all(key.startswith("depot.") for key in session.state.objects)
            assert (session.get("depot.title"), session.get("depot.stock[1].sku")) == ("[redacted]", "B-2")

            item = {"sku": "A-1"} if app.has_methods else {}
            done = await session.execute("order", item | {"amount": 5}, verify=True)
            assert done.success, done.error_message
            assert not done.verification.already_true
            with pytest.raises(NSPInvalidRequestError, match="at most 9"):
                await session.execute("order", item | {"amount": 10})


async def test_what_the_limits_cut_is_listed_and_can_be_reached(target, serve):
    with target() as app:
        app.tell("rows 1000")
        async with serve(app.process.pid, config="[walk]\nvalues = 2000").client() as client:
            session, rows = await client.wait_for_app(app.pid), f"{app.root}.rows"
            assert len(session.state.objects) <= 2000
            assert (rows, "list", 1000) in [(cut.path, cut.kind, cut.size) for cut in session.state.truncated]
            assert (await session.read(f"{rows}[999].")).objects[f"{rows}[999].subject"] == "Subject 999"
            assert (await session.verify(f"{rows}.length === 1000 && {rows}.some(row => row.id === 999)")).passed
            assert not (await session.verify(f"{rows}.every(row => row.id < 999)", 100)).passed
