"""The demo's mail app under Node, which starts much sooner than a browser."""

from nsp_client.testing import launch
from nsp_server import demo
from tests.support.tools import need_program

FIRST = "msg_18821af3"
REPLY = {"thread_id": "thread_7af2b3", "body": "On it"}


def mailbox():
    command = [need_program("node"), demo.APP / "mailbox.js"]
    return launch(command, signature=demo.SIGNATURE, ready="inbox.emails.length === 5")


def environment_of(app):
    return app.daemon.environment | {"NSP_TARGET": app.daemon.target}
