"""A plain HTTP client for the gateway, and the apps that these tests share."""

import json
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import aiohttp
import httpx
import websockets

from nsp_server import demo
from tests.support.tools import need_program

PATIENCE_S = 60
# The mail app with 200 subjects of 55,000 characters.
LARGE_MAIL = "for (const message of pigeon.messages) message.subject = message.id.padEnd(55_000, 'x')"


class Rest(httpx.Client):
    def __init__(self, daemon, key=None):
        self.key, self.url = key or daemon.key, f"{daemon.base_url}/substrate/v1"
        super().__init__(base_url=self.url, headers={"X-Substrate-Key": self.key}, timeout=PATIENCE_S, trust_env=False)

    def read(self, path, **query):
        reply = self.get(path, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def ask(self, path, **body):
        reply = self.post(path, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def gauge(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))

    def socket(self, path, **options):
        """With the library's stock limit of 1 MiB a message."""
        headers = {"X-Substrate-Key": self.key}
        return websockets.connect(f"ws{self.url[4:]}{path}", additional_headers=headers, proxy=None, **options)

    @asynccontextmanager
    async def websocket(self, path):
        """Yields a function that gives the next message."""
        async with self.socket(path) as socket:

            async def receive():
                return json.loads(await socket.recv())

            yield receive

    @asynccontextmanager
    async def events(self, path, **headers):
        """The same, over server-sent events."""
        async with (
            aiohttp.ClientSession(headers={"X-Substrate-Key": self.key} | headers, read_bufsize=2**21) as session,
            session.get(self.url + path) as reply,
        ):
            assert (reply.status, reply.content_type) == (200, "text/event-stream")

            async def receive():
                while not (line := await reply.content.readline()).startswith(b"data: "):
                    assert line, "the stream ended"
                return json.loads(line[6:])

            yield receive


def refusal(reply):
    assert reply.headers["Content-Type"] == "application/json"
    assert set(reply.json()) == {"code", "message"}
    return reply.status_code, reply.json()["code"]


def new_key(daemon, name, *options):
    made = daemon.cli("keys", "create", name, *options)
    assert made.returncode == 0, made.stderr
    return made.stdout.strip()


def mail_signature(extra_keys=""):
    """The demo's, matching `node_mail` from outside, so that the app has its name before any attach."""
    text = demo.SIGNATURE.read_text().replace("[match]\n", '[match]\ncommand = "*/mail.js"\n')
    return text.replace("[state]\n", f"[state]\n{extra_keys}\n")


@contextmanager
def node_mail(rows=5, then=""):
    """The demo's mail model in Node, which starts much sooner than a browser."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "mail.js")
        script.write_text(f"""
            globalThis.location = {{search: "rows={rows}"}};
            require({json.dumps(str(demo.APP / "mailbox.js"))});
            {then};
            console.log("ready");
        """)
        command = [need_program("node"), "--inspect=127.0.0.1:0", "--inspect-publish-uid=http", script]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout.readline() == "ready\n"
                yield process
            finally:
                process.kill()
