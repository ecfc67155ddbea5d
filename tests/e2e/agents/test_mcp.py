import asyncio
import json
import os
import re
import signal
import smtplib
import subprocess
from email.message import EmailMessage

import jsonschema
import psutil
import pytest

from nsp_client.grants import Grants
from nsp_client.home import Home
from nsp_client.testing.processes import NSP, environment
from tests.e2e.agents.agent import User, agent, app_in, data_of
from tests.e2e.agents.pigeon import FIRST, REPLY, environment_of, mailbox
from tests.support.browser import is_gone, until
from tests.targets.jvm.target import Jdk17
from tests.targets.warehouse import PASSWORD
from tests.targets.web import servers


@pytest.fixture(scope="module")
def mail():
    with mailbox() as app:
        yield app


@pytest.fixture
def bystander():
    """A process for `--only` that has no apps."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid


async def test_an_agent_reads_acts_and_is_told_of_its_mistakes(mail):
    async with agent(environment_of(mail)) as model:
        tools = (await model.client.list_tools()).tools
        names = "list_apps launch_app get_state search_state operate list_actions execute_action verify learn"
        assert [tool.name for tool in tools] == names.split()
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 6000
        for tool in tools:
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)

        app = app_in(await model.use("list_apps"))
        assert "inbox.emails (list of 5)" in await model.use("get_state", app="pigeon")
        assert 'inbox.emails[1].from = "bruno@' in await model.use("get_state", app=mail.pid, prefix="inbox.emails[1]")
        assert await model.value(app, "inbox.emails.filter(e => e.is_read).map(e => e.from)") == '["chen@example.com"]'
        assert await model.value(app, "inbox.total_count - 5;") == "0"
        assert (
            "nearest: inbox.emails" in (await model.reply("get_state", {"app": app, "expression": "inbox.emials"}))[1]
        )
        assert FIRST in await model.use("search_state", app=app, query="ALICE")
        assert "mark_read(email_id: string) [reversible_write]" in await model.use("list_actions", app=app)

        read = {"app": app, "action": "mark_read", "parameters": {"email_id": FIRST}}
        assert "nothing ran" in await model.use("execute_action", **read, dry_run=True)
        done = await model.use("execute_action", **read)
        assert done.startswith("succeeded and verified. Keys changed: 2.")
        assert "inbox.emails[0].is_read: false → true" in done
        assert "proves nothing" in await model.use("execute_action", **read)
        assert (await model.use("verify", app=app, expression="inbox.unread_count === 3")).startswith("passed")
        late = await model.use("verify", app=app, expression="inbox.unread_count === 0", timeout_ms=100)
        assert late.startswith("not passed") and "inbox.unread_count was 3" in late

        never = {"verify_expression": "inbox.total_count === 0", "verify_timeout_ms": 100}
        for tool, arguments, expected in [
            ("execute_action", read | never, "unverified: it ran"),
            ("execute_action", read | {"parameters": {"email_id": "none"}}, "There is no message none"),
            ("execute_action", read | {"precondition": "false"}, "precondition_failed"),
            ("execute_action", read | {"action": "mark_red"}, "Did you mean `mark_read`?"),
            ("execute_action", read | {"action": "__jvm_invoke__"}, "--allow-invoke"),
            ("execute_action", read | {"action": "send_reply", "parameters": REPLY}, "--allow-irreversible"),
            ("get_state", {"app": "nothing like it"}, "app_not_found"),
            ("get_state", {"app": app, "prefix": "inbox.emials"}, "Nearest: inbox.emails"),
            ("get_state", {"app": app, "expression": "inbox +* 1"}, "position 8"),
            ("get_state", {"app": app, "expression": "inbox.none.deeper"}, "inbox.none does not exist"),
            ("get_state", {"app": app, "page": 0}, ">= 1"),
            ("get_state", {"ap": app}, "get_state takes app, prefix"),
            ("launch_app", {"url": "file:///"}, "http:// or https://"),
            ("launch_app", {"url": "--version"}, "http:// or https://"),
            ("click", {}, "no tool `click`"),
        ]:
            assert expected in await model.fail(tool, **arguments)
    assert mail.refresh(fresh_probe=True).get("inbox.sent_count") == 14


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_irreversible_action_runs_only_when_the_user_accepts(mail, mode):
    sent = mail.refresh(fresh_probe=True).get("inbox.sent_count")
    user = User(False, "decline", "cancel", "accept", True)
    async with agent(environment_of(mail), user=user, mode=mode) as model:
        call = {"app": mail.app_id, "action": "send_reply", "parameters": REPLY}
        assert "needs the parameter" in await model.fail("execute_action", **call | {"parameters": {}})
        assert user.questions == []
        assert "The user refused" in await model.fail("execute_action", **call)
        # A client may decline, dismiss or accept by itself.
        for code in ("consent_declined", "consent_dismissed", "consent_required"):
            said = await model.fail("execute_action", **call)
            assert code in said and f"nsp allow {mail.app_id}" in said and "refused" not in said
        mail.expect(f"inbox.sent_count === {sent}")
        assert f"inbox.sent_count: {sent} → {sent + 1}" in await model.use("execute_action", **call)
    assert len(user.questions) == 5
    assert all(part in user.questions[0] for part in ("Pigeon Mail", "send_reply", '"On it"'))
    mail.expect(f"inbox.sent_count === {sent + 1}")


async def test_consent_can_be_given_outside_the_client_for_one_app_and_a_while(mail):
    def allow(*arguments):
        return subprocess.check_output([*NSP, "allow", *arguments], env=environment_of(mail), text=True)

    grants = Grants(mail.daemon.home)
    async with agent(environment_of(mail)) as model:
        call = {"app": mail.app_id, "action": "send_reply", "parameters": REPLY}
        grants.allow(f"{mail.app_id}-2")
        assert "consent_required" in await model.fail("execute_action", **call)
        assert f"{mail.app_id} until" in allow("pigeon", "--minutes=1")
        await model.use("execute_action", **call)
        assert "--allow-invoke" in await model.fail("execute_action", **call | {"action": "__jvm_invoke__"})
        allow(mail.app_id, "--revoke")
        assert "consent_required" in await model.fail("execute_action", **call)
        (mail.daemon.home.grants / f"{mail.app_id}.until").write_text("2020-01-01T00:00:00+00:00")
        assert "consent_required" in await model.fail("execute_action", **call)


async def test_only_never_borrows_a_daemon_that_sees_more(mail, bystander):
    async with agent(mail.daemon.environment, "--only", bystander) as model:
        assert (await model.use("list_apps")).startswith("0 apps")
        assert "app_not_found" in await model.fail("get_state", app=mail.pid)
    assert mail.daemon.home.announced()["pid"] == mail.daemon.pid


async def test_two_servers_that_start_at_once_in_one_home_both_work(tmp_path, bystander):
    async def listed():
        async with agent(environment(tmp_path), "--only", bystander) as model:
            found = await model.use("list_apps")
            await both.wait()
            return found

    both = asyncio.Barrier(2)
    assert all(found.startswith("0 apps") for found in await asyncio.gather(listed(), listed()))


async def test_it_drives_maildev_in_a_browser_of_its_own_and_leaves_nothing_running(tmp_path, bystander):
    with servers.maildev() as site:
        with smtplib.SMTP("127.0.0.1", site.smtp_port, local_hostname="localhost") as smtp:
            for sender in ("alice", "bruno"):
                mail = EmailMessage()
                mail["From"], mail["To"], mail["Subject"] = f"{sender}@example.com", "me@example.com", "Figures"
                mail.set_content("They are attached.")
                smtp.send_message(mail)
        async with agent(environment(tmp_path), "--only", bystander, "--headless", "--allow-irreversible") as model:
            app = app_in(await model.use("launch_app", url=site.url))
            loaded = await model.use("verify", app=app, expression="inbox.emails.length === 2", timeout_ms=30_000)
            assert loaded.startswith("passed"), loaded
            found = data_of(await model.use("search_state", app=app, query="bruno@"))
            parameters = {"email_id": re.search(r'\bid: "([^"]+)"', found)[1]}
            gone = {"verify_expression": "inbox.total_count === 1", "verify_timeout_ms": 30_000}
            done = await model.use("execute_action", app=app, action="delete_email", parameters=parameters, **gone)
            assert done.startswith("succeeded and verified")
            server = psutil.Process(Home(tmp_path).announced()["pid"]).parent()
            started = [server, *server.children(recursive=True)]
        kept = await asyncio.to_thread(subprocess.check_output, ["node", "-e", _SENDERS, site.url])
        assert json.loads(kept) == ["alice@example.com"]
    assert len(started) > 4
    until(lambda: all(map(is_gone, started)), "all that the server started to end")


_SENDERS = """
const mails = fetch(new URL("api/email", process.argv[1])).then((reply) => reply.json());
mails.then((all) => console.log(JSON.stringify(all.map((mail) => mail.from[0].address))));
"""


async def test_it_drives_a_jvm_and_offers_any_method_only_when_asked_to(tmp_path):
    with Jdk17() as warehouse:
        user = User(True, False, True)
        async with agent(environment(tmp_path), "--only", warehouse.pid, "--allow-invoke", user=user) as model:
            assert 'runtime: "java"' in await model.use("list_apps")
            outline = await model.use("get_state", app=warehouse.pid)
            assert "9007199254740993" in outline and PASSWORD not in outline
            app = app_in(outline)
            listed = await model.use("list_actions", app=app, query="restock")
            action, sku, amount = re.search(r"(\S+)\((\w+): string, (\w+): number", data_of(listed)).groups()
            assert "__jvm_invoke__" in listed
            stock = f"{warehouse.root}.items[0].quantity"
            proof = f"{stock} === before.{stock} + 4"
            done = await model.use(
                "execute_action", app=app, action=action, parameters={sku: "A-1", amount: 4}, verify_expression=proof
            )
            assert done.startswith("succeeded and verified") and f"{stock}: 3 → 7" in done
            parameters = {"class": "depot.Warehouse", "method": "restock", "args": ["A-1", 1]}
            invoke = {"app": app, "action": "__jvm_invoke__", "parameters": parameters}
            assert "consent_declined" in await model.fail("execute_action", **invoke)
            assert "return_value: 8" in await model.use("execute_action", **invoke)
        assert warehouse.tell("calls") == "2"


async def test_a_daemon_that_ends_is_replaced_and_none_outlives_the_server(tmp_path, bystander):
    home = Home(tmp_path)
    async with agent(environment(tmp_path), "--only", bystander) as model:
        await model.use("list_apps")
        first = psutil.Process(home.announced()["pid"])
        server = first.parent()
        first.kill()
        until(lambda: is_gone(first), "the daemon's end")
        assert (await model.use("list_apps")).startswith("0 apps")
        second = psutil.Process(home.announced()["pid"])
        os.kill(server.pid, signal.SIGKILL)
        until(lambda: is_gone(second), "the second daemon's end")


def test_only_with_no_such_process_is_refused_at_once(tmp_path):
    ended = subprocess.run(
        [*NSP, "mcp", "--only", str(2**30)], env=environment(tmp_path), capture_output=True, text=True
    )
    assert ended.returncode == 3 and "does not exist" in ended.stderr
