"""The DevTools client against an endpoint that misbehaves."""

import asyncio
import json
import tempfile
import tracemalloc
from pathlib import Path

import pytest

from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError
from nsp_server.probes.v8.transports import Stream


@pytest.fixture
async def client():
    """The endpoint answers each command with its `reply` parameter, in which ID stands for the command's id."""

    async def answer(reader, writer):
        try:
            while True:
                command = json.loads((await reader.readuntil(b"\0"))[:-1])
                if command["method"] == "exit":
                    return
                writer.write(command["params"]["reply"].replace("ID", str(command["id"])).encode() + b"\0")
        except asyncio.IncompleteReadError:
            pass
        finally:
            writer.close()

    with tempfile.TemporaryDirectory() as folder:
        async with await asyncio.start_unix_server(answer, Path(folder, "s"), limit=1 << 22):
            connected = await Client.connect(Path(folder, "s"))
            yield connected
            await connected.close()


def ask(client, reply):
    return client.root.send("echo", {"reply": reply})


@pytest.mark.parametrize(
    "reply",
    [
        '{"id":ID,"result":',
        '{"id":ID,"result":[1]}',
        '{"id":ID}',
        '{"id":ID,"error":7}',
        '{"id":ID,"result":{"a":' + "[" * 100_000 + "]" * 100_000 + "}}",
        '{"id":ID,"result":{"a":[' + "[]," * 200_000 + "[]]}}",
    ],
    ids=["cut short", "no object", "no result", "odd error", "nested", "too many parts"],
)
async def test_a_malformed_reply_fails_its_command_alone(client, reply, monkeypatch):
    monkeypatch.setattr("nsp_server.probes.wire.MAX_PARTS", 100_000)
    with pytest.raises(DevToolsError):
        await ask(client, reply)
    assert await ask(client, '{"id":ID,"result":{"fine":true}}') == {"fine": True}


async def test_a_long_text_is_not_taken_for_many_parts(client, monkeypatch):
    monkeypatch.setattr("nsp_server.probes.wire.MAX_PARTS", 100)
    text = '{"a":[1,2],"b":"\\\\"},' * 1000
    assert await ask(client, '{"id":ID,"result":' + json.dumps({"value": text}) + "}") == {"value": text}


async def test_a_lone_surrogate_is_replaced(client):
    reply = r'{"id":ID,"result":{"text":"\ud83d \ud83d\ude00 \\ud83d"}}'
    assert await ask(client, reply) == {"text": "\ufffd \U0001f600 \\ud83d"}


async def test_closing_tells_a_command_that_was_sent_from_one_that_was_not(client):
    for sent in (True, False):
        with pytest.raises(ClosedError) as caught:
            await client.root.send("exit")
        assert caught.value.sent is sent


def test_an_enormous_message_is_dropped_as_it_arrives():
    class Receiver(list):
        received = list.append

        def dropped(self, head):
            self.append(head[:8])

    seen = Receiver()
    stream = Stream(seen, limit=1 << 20)
    tracemalloc.start()
    stream.data_received(b'{"id":7,')
    for _ in range(1000):
        stream.data_received(b"x" * 100_000)
    stream.data_received(b"\0next\0")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seen == [b'{"id":7,', b"next"]
    assert peak < 3 << 20
