"""A read holds nothing that the app has dropped, and no action runs on it."""

import pytest

from tests.targets.clr import dotnet


@pytest.mark.parametrize("debug", [False, True], ids=["release", "debug"])
async def test_a_replaced_variable_of_main_is_followed_at_once(serve, major, debug):
    with dotnet.Program(dotnet.command(dotnet.HERE / "Till", major, debug=debug)) as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            for turn in range(4):
                assert (
                    await session.execute("Cart.Add", {"amount": 5}, verify_expression="Cart.Amounts[0] === 5")
                ).success
                assert app.tell("total") == "5"
                # What a call returned does not keep the old cart alive.
                await session.execute("Cart.Wrapped")
                app.tell(f"replace {turn}")
                assert not (await session.verify("Cart.Amounts[0] === 5", 100)).passed
                await session.refresh(fresh_probe=True)
                assert session.get_keys_with_prefix("Cart.") == {"Cart.Name": f"replace {turn}", "Cart.Amounts": []}

            app.tell("reopen")
            lists = {"Program.lineList[0].Name": "rice", "Program.lineList_2[0].Name": "milk"}
            await session.refresh(fresh_probe=True)
            assert session.get_keys_with_prefix("Program.") == lists
            keys = session.state.objects.keys()
            await session.detach()
            session = await client.attach_by_pid(app.pid)
            assert (session.get_keys_with_prefix("Program."), session.state.objects.keys()) == (lists, keys)


@pytest.mark.parametrize("debug", [False, True], ids=["release", "debug"])
async def test_what_a_field_held_when_main_last_used_it_is_not_kept(serve, major, debug):
    with dotnet.Program(dotnet.command(dotnet.HERE / "Till", major, debug=debug)) as app:
        for line in ("pin old", "read", "pin new"):
            app.tell(line)
        async with serve(app.pid).client() as client:
            objects = (await client.attach_by_pid(app.pid)).state.objects
            assert {key: text for key, text in objects.items() if key.endswith("Text")} == {
                "Board.Notes[0].Text": "pin new"
            }


async def test_what_a_static_holds_behind_a_delegate_is_checked_with_no_collection(serve, major):
    with dotnet.Program([*dotnet.command(dotnet.HERE / "Till", major), "statics"]) as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            before = int(app.tell("collections"))
            for coins in range(1, 31):
                assert (await session.execute("Drawer.Drop")).result == coins
            assert int(app.tell("collections")) - before < 15
            app.tell("hide")
            assert (await session.refresh(fresh_probe=True)).objects["Drawer.Coins"] == 0
            app.tell("hide")
            await session.execute("Drawer.Drop")
            assert app.tell("coins") == "1"


async def test_a_replaced_variable_of_a_method_that_main_runs_is_followed_too(major):
    with dotnet.Program([*dotnet.command(dotnet.HERE / "Till", major), "deeper"]) as app:
        async with dotnet.connected(app) as connection:
            for _ in range(3):
                number, values = int(app.tell("next")), (await connection.capture(full=True)).values
                assert {key: values[key] for key in values if key.startswith("Ticket")} == {"Ticket.Number": number}
