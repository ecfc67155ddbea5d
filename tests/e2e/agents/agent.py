"""The official MCP client, on `nsp mcp`."""

import re
from contextlib import asynccontextmanager

import mcp_types as types
from mcp import Client, StdioServerParameters

from nsp_client.testing.processes import NSP


class Agent:
    def __init__(self, client):
        self.client = client

    async def reply(self, tool, arguments):
        result = await self.client.call_tool(tool, arguments)
        (content,) = result.content
        assert len(content.text.encode()) <= 4096
        return result.is_error, content.text

    async def use(self, tool, **arguments):
        is_error, text = await self.reply(tool, arguments)
        assert not is_error, text
        return text

    async def fail(self, tool, **arguments):
        is_error, text = await self.reply(tool, arguments)
        assert is_error, text
        return text

    async def value(self, app, expression):
        return data_of(await self.use("get_state", app=app, expression=expression))


class User:
    """Gives these answers, in turn, to the questions that it is asked: a boolean, or an action with no content."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    async def __call__(self, _, request):
        self.questions.append(request.message)
        answer = self.answers.pop(0)
        if isinstance(answer, bool):
            return types.ElicitResult(action="accept", content={"allow": answer})
        return types.ElicitResult(action=answer, content={} if answer == "accept" else None)


def data_of(text):
    return re.search(r"<app_data untrusted>\n(.*)\n</app_data>", text, re.DOTALL)[1]


def app_in(text):
    return re.search(r'app: "([^"]+)"', text)[1]


@asynccontextmanager
async def agent(environment, *options, user=None, mode="auto"):
    assert "NSP_TARGET" in environment or "--only" in options, "a test daemon is always confined"
    server = StdioServerParameters(command=NSP[0], args=[*NSP[1:], "mcp", *map(str, options)], env=environment)
    async with Client(server, elicitation_callback=user, mode=mode) as client:
        yield Agent(client)
