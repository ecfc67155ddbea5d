"""The pytest plugin."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from nsp_client.agents import screen_views
from nsp_client.agents.outline import outline
from nsp_client.agents.reply import DATA_BYTES
from nsp_client.errors import NSPError
from nsp_client.testing.app import LaunchedApp, launch

_RUNNING = pytest.StashKey[list[LaunchedApp]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("nsp").addoption("--nsp-headed", action="store_true", help="Show the browsers that tests launch.")


def _launcher(config: pytest.Config) -> Iterator[Callable[..., LaunchedApp]]:
    running = config.stash.setdefault(_RUNNING, [])
    with ExitStack() as stack:

        def start(target: Any, **options: Any) -> LaunchedApp:
            options.setdefault("headless", not config.getoption("--nsp-headed"))
            app = stack.enter_context(launch(target, **options))
            running.append(app)
            stack.callback(running.remove, app)
            return app

        yield start


@pytest.fixture
def nsp_launch(pytestconfig: pytest.Config) -> Iterator[Callable[..., LaunchedApp]]:
    """`nsp_launch(url_or_command, ready=...)` starts an app under a confined daemon, until the test ends."""
    yield from _launcher(pytestconfig)


@pytest.fixture(scope="session")
def nsp_launch_shared(pytestconfig: pytest.Config) -> Iterator[Callable[..., LaunchedApp]]:
    """`nsp_launch` for fixtures of a wider scope. Its apps run until the session ends."""
    yield from _launcher(pytestconfig)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """A failure's report shows each app as it was then."""
    report = yield
    for app in item.config.stash.get(_RUNNING, []) if report.failed else ():
        screen = ""
        try:
            screen = "\n".join(screen_views.outline(app.screen.read(), DATA_BYTES))
            state = "\n".join(outline(app.refresh()).lines)
        except NSPError as error:
            state = error.message
        sections = {"screen": screen, "state": state, "output": app.output, "daemon log": app.daemon.log}
        report.sections += [(f"NSP {title}, pid {app.pid}", text) for title, text in sections.items() if text]
    return report
