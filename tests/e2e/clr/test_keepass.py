"""Tasks in Debian's KeePass 2, done through its controls and judged by the database that it saves."""

import asyncio
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import pytest

from nsp_client import NSPError
from tests.support.daemon import Daemon
from tests.support.desktop import PATIENCE
from tests.support.tools import need_program
from tests.targets.clr import mono

MASTER, MAIL, FORUM, ROUTER = "otter-maple-4417", "heron-flint-9082", "lilac-ember-3351", "quill-basil-7706"
CONFIG = """<Configuration>
<Application><Start>
  <CheckForUpdate>false</CheckForUpdate><CheckForUpdateConfigured>true</CheckForUpdateConfigured>
</Start></Application>
<Integration><LimitToSingleInstance>false</LimitToSingleInstance></Integration>
</Configuration>"""


class User:
    """Holds every reply to the rule that no password is in it."""

    def __init__(self, session):
        self.session = session

    def checked(self, reply):
        assert not [secret for secret in (MASTER, MAIL, FORUM, ROUTER) if secret in repr(reply)]
        return reply

    async def do(self, action, role, name, until=None, **parameters):
        parameters["target"] = {"role": role, "name": name}
        done = self.checked(
            await self.session.execute(f"screen.{action}", parameters, verify_expression=until, **PATIENCE)
        )
        assert done.outcome == "succeeded", (name, done.error_message)

    async def choose(self, menu, item, until=None):
        await self.do("click", "menuitem", menu)
        await self.do("click", "menuitem", item, until)

    async def fill(self, **fields):
        for name, value in fields.items():
            await self.do("fill", "textbox", name.replace("_", " "), value=value)

    async def confirm_and_save(self, button="OK"):
        await self.do("click", "button", button, "screen.dialogs.length === 0 && database.is_modified")
        await self.choose("File", "Save", "!database.is_modified && screen.dialogs.length === 0")

    async def await_window(self):
        async with asyncio.timeout(90):
            while True:
                with suppress(NSPError):
                    await self.session.refresh(True)
                    if "screen.dialogs[0].text" in await self.screen():
                        return
                await asyncio.sleep(0.2)

    async def screen(self):
        return self.checked((await self.session.read("screen", fresh=True)).objects)


@pytest.fixture(scope="module")
async def keepass(tmp_path_factory):
    home = tmp_path_factory.mktemp("keepass")
    (home / "KeePass").mkdir()
    (home / "KeePass/KeePass.config.xml").write_text(CONFIG)
    path = str(home / "home.kdbx")
    tool = mono.command("Vault", mono.KEEPASS)
    with mono.launching(need_program("keepass2"), path) as (argv, environment):
        environment |= {"XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home), "TMPDIR": str(home)}

        def vault(*entries):
            settings = environment | {"MONO_PATH": str(mono.KEEPASS.parent)}
            command = [*tool, path, MASTER, *entries]
            return subprocess.check_output(command, env=settings, text=True, timeout=120).splitlines()

        vault("Mail", "ann", MAIL, "Old forum", "ann99", FORUM)
        with subprocess.Popen(argv, env=environment, stdin=subprocess.DEVNULL) as app:
            try:
                with Daemon(home / "nsp", [app.pid]) as daemon:
                    async with daemon.client() as client:
                        user = User(await client.wait_for_app("KeePass", timeout=120))
                        await user.await_window()
                        await user.fill(Master_Password=MASTER)
                        await user.do("click", "button", "OK", 'screen.text.includes("Old forum")')
                        yield SimpleNamespace(user=user, saved=vault, daemon=daemon)
            finally:
                app.kill()


async def test_an_entry_is_added(keepass):
    await keepass.user.choose("Entry", "Add Entry")
    await keepass.user.fill(Title="Router", User_name="admin", Password=ROUTER, Repeat=ROUTER)
    await keepass.user.confirm_and_save()
    assert f"Home|Router|admin|{ROUTER}" in keepass.saved()


async def test_a_user_name_is_changed_and_the_password_kept(keepass):
    await keepass.user.do("click", "row", "Mail")
    await keepass.user.choose("Entry", "Edit Entry...")
    await keepass.user.fill(User_name="ann@example.org")
    await keepass.user.confirm_and_save()
    assert f"Home|Mail|ann@example.org|{MAIL}" in keepass.saved()


async def test_a_group_is_added(keepass):
    await keepass.user.choose("Group", "Add Group")
    await keepass.user.fill(Name="Travel")
    await keepass.user.confirm_and_save()
    assert "Travel" in keepass.saved()


async def test_no_password_leaves_even_when_the_app_shows_it(keepass):
    user = keepass.user
    await user.do("click", "treeitem", "Home")
    await user.do("click", "row", "Old forum")
    await user.do("press", "row", "Old forum", keys="Control+h")
    shown = await user.screen()
    assert "********" not in shown["screen.text"] and "Password: [redacted]" in shown["screen.text"]
    assert set(user.checked((await user.session.refresh(True)).objects)) == {
        f"database.{name}" for name in ("path", "is_open", "is_modified")
    }
    with pytest.raises(NSPError, match="direct_calls"):
        await user.session.clr.invoke("KeePass.Program", "get_MainForm")
    with pytest.raises(NSPError):
        await user.session.execute("Program.m_formMain.GetSelectedEntries")
    user.checked(keepass.daemon.log.read_text())
