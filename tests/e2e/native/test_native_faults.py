"""What cannot be read gives a clear error, and the program runs on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from nsp_client import NSPAttachError
from nsp_server.model.errors import Code, NspError
from nsp_server.system import ProcessMemory
from tests.support.daemon import NSP
from tests.support.tools import ROOT, need_program
from tests.targets.native.build import build
from tests.targets.native.programs import Running, attached, gallery, museum, state_of, stripped, under

ATTACH = """
import sys
from nsp_server import system
try:
    system.ProcessMemory(int(sys.argv[1]))
except PermissionError:
    print(system.why_denied(int(sys.argv[1])))
"""


async def test_a_program_with_no_debug_information_is_not_listed_and_says_why(serve, tmp_path):
    with Running(stripped(museum(), tmp_path)) as bare, Running(museum()) as described:
        async with serve(bare.pid, described.pid).client() as client:
            assert [app.pid for app in await client.list_apps()] == [described.pid]
            with pytest.raises(NSPAttachError, match=r"museum has no debug information\. Build it with -g.*build_id"):
                await client.get_state(bare.pid)
        assert bare.tell("ticket") == "ok"


async def test_the_debug_file_of_another_build_is_not_used(tmp_path):
    program, debug = stripped(museum(), tmp_path), tmp_path / "museum.debug"
    subprocess.run(["objcopy", "--only-keep-debug", museum("-gdwarf-4"), debug], check=True)
    subprocess.run(["objcopy", f"--add-gnu-debuglink={debug}", program], check=True)
    with Running(program) as app:
        with pytest.raises(NspError, match=r"museum\.debug is not the debug file of this build"):
            await state_of(app.pid)
        assert (await state_of(app.pid, f'[probe]\ndebug_file = "{museum()}"')).values["museum.floor"] == -3


async def test_damaged_debug_information_is_refused(tmp_path):
    (tmp_path / "noise").write_bytes(bytes(range(256)))
    program = tmp_path / "museum"
    subprocess.run(["objcopy", f"--update-section=.debug_info={tmp_path / 'noise'}", museum(), program], check=True)
    with Running(program) as app, pytest.raises(NspError, match=r"no usable debug information.*damaged"):
        await state_of(app.pid)


async def test_a_program_whose_file_was_replaced_is_read_as_it_runs(tmp_path):
    program = shutil.copy(museum(), tmp_path)
    with Running(program) as app:
        Path(shutil.copy(gallery(), tmp_path)).replace(program)
        assert (await state_of(app.pid)).values["museum.curator"] == "Ada"


@pytest.mark.parametrize("reads_before", [0, 1, 3])
async def test_a_program_that_dies_in_mid_read_is_reported_gone(reads_before, monkeypatch):
    read_pages, reads = ProcessMemory.read_pages, []

    def dying(memory, numbers):
        if len(reads) == reads_before:
            app.kill()
        reads.append(numbers)
        return read_pages(memory, numbers)

    with Running(museum()) as app:
        async with attached(app.pid) as connection:
            monkeypatch.setattr(ProcessMemory, "read_pages", dying)
            with pytest.raises(NspError, match="has exited") as error:
                await connection.capture(full=True)
    assert error.value.code == Code.PROBE_DETACHED


async def test_a_program_that_executes_another_is_not_read_with_the_old_plan():
    with Running(museum("-g -O2 -no-pie")) as app:
        async with attached(app.pid) as connection:
            await connection.capture(full=True)
            assert app.tell("exec") == "ready"
            with pytest.raises(NspError, match="become another program"):
                await connection.capture(full=False)


async def test_containers_that_are_replaced_all_the_time_never_fail_a_capture():
    with Running(gallery()) as app:
        async with attached(app.pid) as connection:
            values = (await connection.capture(full=True)).values
            app.tell("storm")
            texts = set()
            while len(texts) < 100:
                change = await connection.capture(full=False)
                values = {key: value for key, value in values.items() if key not in change.removed} | change.values
                assert values["storm.calm"] == 1
                assert len(under("storm.items", values)) <= 50
                texts.add(values.get("storm.text"))
            assert psutil.Process(app.pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)


def test_a_program_that_closes_itself_to_debuggers_is_explained():
    # Root may read anything, unless it gives that right up.
    unprivileged = [need_program("setpriv"), "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []
    with Running(*unprivileged, museum(), "undumpable") as app:
        command = [*unprivileged, sys.executable, "-c", ATTACH, str(app.pid)]
        said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
        assert f"The kernel denies access to process {app.pid}" in said
        assert "PR_SET_DUMPABLE" in said


async def test_launch_opens_the_program_to_a_daemon_that_is_not_its_ancestor(serve, capfd):
    logger = build("prctl_log.c", flags="-shared -fPIC")
    with Running("env", f"LD_PRELOAD={logger}", *NSP, "launch", "--", museum()) as app:
        assert f"prctl {app.pid} 59616d61 -1\n" in capfd.readouterr().err
        async with serve(app.pid).client() as client:
            assert (await client.get_state(app.pid)).objects["museum.curator"] == "Ada"
