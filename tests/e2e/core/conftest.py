from types import SimpleNamespace

import pytest

from tests.support import mail
from tests.support.browser import evaluate
from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
async def _mail(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with mail.mail_page() as browser, Daemon(home, [browser.pid], signature=mail.signature("Gmail")) as daemon:
        async with browser.session() as page, daemon.client() as client:
            session = await client.wait_for_app("Gmail")
            yield SimpleNamespace(daemon=daemon, client=client, session=session, run=lambda js: evaluate(page, js))


@pytest.fixture
async def gmail(_mail):
    """The mail app, named Gmail and newly loaded. `run` does something in the page, past NSP."""
    await _mail.session.wait_for_key("inbox.sent_count")
    await _mail.run("pigeon.sentCount = -1; location.hash = 'inbox'; location.reload()")
    await _mail.session.wait_for_key("inbox.sent_count", 14, fresh_probe=True)
    return _mail
