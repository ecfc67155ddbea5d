"""The demo's mail app in a real browser."""

from contextlib import contextmanager

from nsp_server import demo
from tests.support.browser import Browser, serve_folder


def signature(name="Pigeon Mail"):
    """The demo's signature, matching by title too, so that the app has its name before any attach."""
    text = demo.SIGNATURE.read_text().replace('"Pigeon Mail"', f'"{name}"')
    return text.replace("[match]\n", '[match]\ntitle = "Pigeon Mail"\n')


@contextmanager
def mail_page(rows=5):
    """Yields the `Browser`. The first row is `msg_18821af3`, and `inbox.sent_count` is 14."""
    with serve_folder(demo.APP) as site, Browser(f"{site}/?rows={rows}#inbox") as browser:
        yield browser
