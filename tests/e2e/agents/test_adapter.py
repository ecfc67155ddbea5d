import json
import re
import subprocess
import sys

import jsonschema
import pytest

from nsp_client import ActionParameter, ActionSchema, NSPError, NSPSession, Reversibility
from nsp_client.agents import NSPToolAdapter
from tests.e2e.agents.pigeon import FIRST, REPLY, environment_of, mailbox
from tests.support.manual import examples_in
from tests.support.tools import need_program
from tests.unit.agents.states import state_of


@pytest.fixture(scope="module")
def mail():
    with mailbox() as app:
        yield app


@pytest.fixture
async def session(mail):
    async with mail.daemon.client() as client:
        yield await client.attach(mail.app_id, fresh=True)


def session_with(names, parameter="x"):
    parameters = [ActionParameter(parameter, "array", True, "", None, None, None, None, False)]
    actions = {name: ActionSchema(name, "", "", Reversibility.READ, 1, parameters) for name in names}
    return NSPSession(None, state_of({}, actions=actions))


def test_both_vendors_get_the_same_valid_schemas(session):
    adapter = NSPToolAdapter(session, state_tools=True)
    anthropic = {tool["name"]: tool["input_schema"] for tool in adapter.anthropic_tools()}
    assert {tool["function"]["name"]: tool["function"]["parameters"] for tool in adapter.openai_tools()} == anthropic
    assert set(anthropic) == {"get_state", "search_state", "verify", *session.actions}
    jsonschema.validate(REPLY | {"cc": ["a@example.com"]}, anthropic["send_reply"])
    jsonschema.validate({"query": "alice"}, anthropic["search_state"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"body": "no thread"}, anthropic["send_reply"])


def test_any_names_become_distinct_names_that_the_vendors_accept():
    names = ["a.b", "a_b", "a-b", 'a["b"]', "a[0].b", "é", "verify", "x" * 99 + "1", "x" * 99 + "2"]
    schemas = NSPToolAdapter(session_with(names, "$event"), state_tools=True).json_schemas()
    assert len(schemas) == len(names) + 3
    for name, schema in schemas.items():
        assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", word) for word in (name, *schema["properties"]))
    with pytest.raises(NSPError, match="include_actions"):
        NSPToolAdapter(session_with(f"f{n}" for n in range(129))).openai_tools()


async def test_calls_are_answered_in_each_vendors_form(session):
    adapter = NSPToolAdapter(session, state_tools=True)
    found = await adapter.dispatch_anthropic_tool_call("search_state", {"query": "alice"}, "toolu_1")
    assert (found["type"], found["tool_use_id"], found["is_error"]) == ("tool_result", "toolu_1", False)
    assert FIRST in found["content"]
    done = await adapter.dispatch_openai_tool_call("mark_read", json.dumps({"email_id": FIRST}), "call_1")
    assert (done["role"], done["tool_call_id"]) == ("tool", "call_1")
    assert "inbox.emails[0].is_read: false → true" in done["content"]


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
        ("mark_read", '{"email_id": ', "invalid_request"),
        ("mark_read", "[]", "invalid_request"),
        ("mark_read", {"email_id": 3}, "invalid_request"),
        ("mark_read", {"email_id": "none"}, "failed"),
        ("archive", {"email_id": FIRST}, "action_not_available"),
        ("get_state", {}, "action_not_available"),
        ("__jvm_invoke__", {}, "action_not_available"),
        ("send_reply", REPLY, "consent_required"),
    ],
)
async def test_a_bad_or_unoffered_call_is_an_answer_and_changes_nothing(session, name, arguments, code):
    before = session.state.objects
    result = await NSPToolAdapter(session, exclude_actions=["archive"]).dispatch(name, arguments)
    assert (result["success"], result["code"]) == (False, code)
    assert (await session.refresh(fresh_probe=True)).objects == before


async def test_what_the_walk_cut_is_counted_and_can_be_reached(nsp_launch):
    rows = "globalThis.shop = { rows: Array.from({ length: 900 }, (_, id) => ({ id, sku: `S-${id}` })) }"
    app = nsp_launch(
        [need_program("node"), "-e", f"{rows}; process.stdin.resume()"],
        config="[walk]\nvalues = 1000",
        ready="shop.rows[0]",
    )
    async with app.daemon.client() as client:
        adapter = NSPToolAdapter(await client.attach(app.app_id), state_tools=True)
        for tool, arguments, expected in [
            ("get_state", {}, "shop.rows (list of 900)"),
            ("get_state", {"prefix": "shop.rows"}, "900 items, showing 1 to"),
            ("get_state", {"prefix": "shop.rows[899]"}, 'shop.rows[899].sku = "S-899"'),
            ("get_state", {"expression": "shop.rows.at(-1).sku"}, '"S-899"'),
            ("get_state", {"expression": "Array(1e5).fill(0)"}, "true sizes may be larger"),
            ("search_state", {"query": "S-899"}, 'shop.rows[899] = {id: 899, sku: "S-899"}'),
            ("search_state", {"query": "S-899", "prefix": "shop.rows"}, "shop.rows[899] = {"),
            ("search_state", {"query": "s-7"}, "111 matches"),
            ("search_state", {"query": "sku"}, "899 more like"),
            ("search_state", {"query": "nowhere"}, "0 matches."),
        ]:
            assert expected in (await adapter.dispatch(tool, arguments))["content"]


async def test_langchain_runs_the_tools(session):
    tools = {tool.name: tool for tool in NSPToolAdapter(session, state_tools=True).langchain_tools()}

    async def call(name, arguments):
        return await tools[name].ainvoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})

    second = session.get("inbox.emails[1].id")
    assert (await call("mark_read", {"email_id": second})).status == "success"
    assert (await session.refresh(fresh_probe=True)).get("inbox.emails[1].is_read")
    assert "inbox.emails (list of 5)" in (await call("get_state", {})).content
    refusal = await call("send_reply", REPLY)
    assert refusal.status == "error" and "consent_required" in refusal.content


async def test_a_pydantic_ai_agent_runs_the_tools(session):
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    fourth = session.get("inbox.emails[3].id")
    parts = [ToolCallPart("mark_read", {"email_id": fourth}), ToolCallPart("send_reply", REPLY), TextPart("Done")]
    model = FunctionModel(lambda *_: ModelResponse([parts.pop(0)]))
    run = await Agent(model, tools=NSPToolAdapter(session).pydanticai_tools()).run("Read it, and reply.")
    done, refusal = (
        part for message in run.all_messages() for part in message.parts if part.part_kind == "tool-return"
    )
    assert done.content.startswith("succeeded and verified") and session.get("inbox.emails[3].is_read")
    assert refusal.outcome == "failed" and "consent_required" in refusal.content


def test_the_manuals_example_runs(mail):
    (example,) = examples_in("docs/agents.md")
    printed = subprocess.check_output([sys.executable, "-c", example], env=environment_of(mail), text=True)
    assert "mark_read" in printed and FIRST in printed


async def test_only_true_is_consent(session):
    async def agree(_):
        return True

    sent = session.get("inbox.sent_count")
    for options, code in [
        ({"consent": lambda _: False}, "consent_declined"),
        ({"consent": lambda _: "no"}, "consent_declined"),
        ({"consent": agree}, "ok"),
        ({"allow_irreversible": True}, "ok"),
    ]:
        assert (await NSPToolAdapter(session, **options).dispatch("send_reply", REPLY))["code"] == code
    assert session.get("inbox.sent_count") == sent + 2
