"""Stripped programs, libraries, and writes."""

import re
import shutil
import subprocess

import pytest

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Call
from tests.support.calls import answer_to
from tests.targets.native.build import build
from tests.targets.native.programs import Running, attached, leaves, museum, state_of, stripped
from tests.targets.native.target import CppWarehouse

WAREHOUSE = """
[probe]
build_id = "{build_id}"
[probe.variables]
warehouse = {{ offset = {offset}, type = "Warehouse" }}
[probe.structs.Warehouse]
size = 176
fields.name = {{ offset = 0, type = "std::string" }}
fields.open = {{ offset = 32, type = "bool" }}
fields.ratio = {{ offset = 40, type = "f64" }}
fields.revision = {{ offset = 56, type = "Revision" }}
fields.counts = {{ offset = 60, type = "i32[2]" }}
fields.featured = {{ offset = 104, type = "Item*" }}
fields.items = {{ offset = 112, type = "std::vector<Item>" }}
[probe.structs.Item]
size = 40
fields.sku = {{ offset = 0, type = "char*" }}
[probe.enums.Revision]
values = {{ first = 0, second = 1 }}
[actions.revise]
call = "warehouse.revision"
parameters = [{{ name = "to", type = "string" }}]
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def build_id(program):
    return re.search(r"Build ID: (\w+)", output("readelf", "-n", program))[1]


def action(call, *types):
    parameters = ", ".join(f'{{ name = "p{index}", type = "{type_}" }}' for index, type_ in enumerate(types))
    return f"[actions.act]\ncall = '{call}'\nparameters = [{parameters}]"


def act(*values, dry_run=False):
    return Call("act", {f"p{index}": value for index, value in enumerate(values)}, 60_000, dry_run)


async def test_a_stripped_program_is_read_and_written_by_offsets_in_its_own_build_only(tmp_path):
    (program,) = CppWarehouse().command()
    offset = "0x" + re.search(r"(\w+) B warehouse\b", output("nm", program))[1]
    signature = WAREHOUSE.format(build_id=build_id(program), offset=offset)
    foreign = WAREHOUSE.format(build_id="ab" * 20, offset=offset)
    with Running(stripped(program, tmp_path)) as app:
        app.tell("feature")
        async with attached(app.pid, foreign, signature) as connection:
            items = [{"sku": "A-1"}, {"sku": "B-2"}]
            expected = {"name": "Central", "open": True, "ratio": 0.5, "revision": "first", "counts": [0, 12]}
            state = await connection.capture(full=True)
            assert state.values == leaves("warehouse", expected | {"featured": items[0], "items": items})
            assert (await answer_to(connection, Call("revise", {"to": "second"}, 60_000))).value == "first"
            app.tell("bump")
            assert (await connection.capture(full=False)).values == {"warehouse.revision": 2}

        with pytest.raises(
            NspError, match=f"for the build {'ab' * 20}, and this program is the build {build_id(program)}"
        ):
            await state_of(app.pid, foreign)


async def test_symbols_name_variables_and_a_digest_pins_a_build_with_no_id():
    program = museum("-O2 -Wl,--build-id=none")
    pin = "sha256:" + output("sha256sum", program).split()[0]
    variables = '[probe.variables]\nanswer = { symbol = "context", type = "i32" }'
    with Running(program) as app:
        with pytest.raises(NspError, match=f'need `build_id`; this build has "{pin}"'):
            await state_of(app.pid, variables)
        pinned = f'[probe]\nbuild_id = "{pin}"\n'
        assert (await state_of(app.pid, pinned + variables)).values == {"answer": 7}
        for declared, fault in [
            ('{ symbol = "context", type = "i64" }', "has 4 bytes, and its type needs 8"),
            ('{ symbol = "count", type = "i32" }', "2 symbols are named `count`"),
            ('{ offset = 0x7000000, type = "i32" }', "outside the program"),
            ('{ symbol = "context", type = "int" }', "`int` is not a type"),
        ]:
            with pytest.raises(NspError, match=fault):
                await state_of(app.pid, f"{pinned}[probe.variables]\nanswer = {declared}")


async def test_bindings_rename_values_reach_constants_and_say_what_is_missing():
    bindings = """
    [state]
    size = "capacity"
    "museum.floor" = "museum.rooms.next.name"
    third = "museum.rooms.next.next.name"
    gone = "no_such_variable"
    """
    with Running(museum()) as app:
        state = await state_of(app.pid, bindings)
    assert [state.values[key] for key in ("size", "museum.floor", "museum.inner")] == [500, "attic", 9]
    assert state.unresolved == ["gone", "third"]


async def test_a_library_is_read_when_it_is_kept_with_the_program_or_named(tmp_path):
    built = build("plugin.c", flags="-g -shared -fPIC -Wl,-soname,libplugin.so")
    host, library = build("host.c", flags=f"-g {built}"), shutil.copy(built, tmp_path / "libplugin.so")
    expected = {"level": 2, "plugin_state.loads": 6}
    with Running("env", f"LD_LIBRARY_PATH={library.parent}", shutil.copy(host, tmp_path)) as app:
        assert app.tell("raise") == "2"
        assert (await state_of(app.pid)).values == expected
    with Running("env", f"LD_LIBRARY_PATH={library.parent}", host) as app:
        app.tell("raise")
        with pytest.raises(NspError, match="no global variable"):
            await state_of(app.pid)
        assert (await state_of(app.pid, '[probe]\nlibraries = ["libplug*"]')).values == expected


async def test_the_app_sees_each_kind_of_write_and_none_from_a_dry_run():
    call = "museum.floor = $p0; museum.phase = $p1; museum.motto = $p2; museum.humidity = 1.5; museum.lit = false"
    with Running(museum()) as app:
        async with attached(app.pid, action(call, "number", "string", "string")) as connection:
            await answer_to(connection, act(5, "OPEN", "new", dry_run=True))
            assert (await connection.capture(full=True)).values["museum.floor"] == -3
            previous = (await answer_to(connection, act(-128, "OPEN", "fifteen letters"))).value
            assert (previous["museum.floor"], previous["museum.phase"]) == (-3, "FAILED")
            assert app.tell("report") == "-128 200 fifteen letters 1.5 0"


@pytest.mark.parametrize(
    ("target", "value", "code", "fault"),
    [
        ("museum.floor", 128, Code.INVALID_REQUEST, "from -128 to 127"),
        ("museum.floor", 1.5, Code.INVALID_REQUEST, "a whole number"),
        ("museum.visitors", -1, Code.INVALID_REQUEST, "from 0 to"),
        ("museum.humidity", 1e39, Code.INVALID_REQUEST, "a number between"),
        ("museum.phase", "AJAR", Code.INVALID_REQUEST, "one of FAILED, CLOSED, OPEN"),
        ("museum.motto", "é" * 8, Code.INVALID_REQUEST, "at most 15 bytes"),
        ("museum.lit", 1, Code.INVALID_REQUEST, "true or false"),
        ("museum.flags.tilt", 1, Code.ACTION_NOT_AVAILABLE, "cannot be written"),
        ("museum.opaque", 1, Code.ACTION_NOT_AVAILABLE, "cannot be written"),
        ("museum.handler", 1, Code.ACTION_NOT_AVAILABLE, "cannot be written"),
        ("museum.grid[2][0]", 1, Code.ACTION_NOT_AVAILABLE, "does not exist"),
        ("museum.entrance.x", 1, Code.ACTION_NOT_AVAILABLE, "write_through_pointers"),
        ("capacity", 1, Code.ACTION_NOT_AVAILABLE, "read-only"),
    ],
)
async def test_a_refused_action_writes_nothing_at_all(target, value, code, fault):
    with Running(museum()) as app:
        async with attached(app.pid, action(f"museum.inner = 0; {target} = $p0", "number")) as connection:
            await connection.capture(full=True)
            with pytest.raises(NspError, match=fault) as refusal:
                await answer_to(connection, act(value))
            assert refusal.value.code == code
            assert (await connection.capture(full=False)).values == {}


async def test_a_signature_can_allow_writes_behind_pointers():
    signature = action("museum.entrance.x", "number") + "\n[probe]\nwrite_through_pointers = true"
    with Running(museum()) as app:
        async with attached(app.pid, signature) as connection:
            await answer_to(connection, act(44))
            assert (await connection.capture(full=True)).values["museum.entrance.x"] == 44
