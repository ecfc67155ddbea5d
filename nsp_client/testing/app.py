"""An app, launched under a daemon of its own."""

import functools
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec

from nsp_client.blocking import BlockingClient, BlockingScreen, BlockingSession
from nsp_client.errors import NSPAttachError, NSPNotFoundError, NSPProcessDetachedError, NSPTimeoutError
from nsp_client.home import Home
from nsp_client.results import ActionResponse, VerificationResult
from nsp_client.testing.daemon import Daemon
from nsp_client.testing.processes import Child, environment, wait_until

# A redirect detaches a tab for a moment, and a page that failed to load does for good.
DETACHED_PATIENCE_S = 4.0
# How long an app that shows controls gets to come up with a model, which a server-rendered page never does.
MODEL_PATIENCE_S = 2.0

_P = ParamSpec("_P")


def _asserted(response: ActionResponse) -> ActionResponse:
    __tracebackhide__ = True
    if not response.success:
        raise AssertionError(f"{response.action}: {response.outcome}\n{response.error_message}")
    return response


def _input(method: Callable[Concatenate[Any, _P], ActionResponse]) -> Callable[Concatenate[Any, _P], ActionResponse]:
    @functools.wraps(method)
    def call(self: "LaunchedApp", /, *args: _P.args, **kwargs: _P.kwargs) -> ActionResponse:
        __tracebackhide__ = True
        return _asserted(method(self.screen, *args, **kwargs))

    return call


class LaunchedApp(BlockingSession):
    """A session, with assertions. `process` is the program's `Popen`, and `daemon` serves other clients too."""

    # The screen's actions, each of which fails the test unless it succeeds.
    click = _input(BlockingScreen.click)
    fill = _input(BlockingScreen.fill)
    press = _input(BlockingScreen.press)
    hover = _input(BlockingScreen.hover)
    scroll = _input(BlockingScreen.scroll)
    drag = _input(BlockingScreen.drag)
    upload = _input(BlockingScreen.upload)
    goto = _input(BlockingScreen.goto)
    back = _input(BlockingScreen.back)
    answer = _input(BlockingScreen.answer)
    steps = _input(BlockingScreen.steps)

    def __init__(self, session: BlockingSession, child: Child, daemon: Daemon, client: BlockingClient) -> None:
        super().__init__(session.twin)
        self.process = child.process
        self.daemon = daemon
        self._child = child
        self._client = client

    @property
    def output(self) -> str:
        """The end of what the program has printed."""
        return self._child.output

    def expect(self, expression: str, timeout_ms: int = 5000) -> VerificationResult:
        """Returns as soon as the expression holds, with `state` up to date. Else fails, with the values it read."""
        __tracebackhide__ = True
        verdict = self.verify(expression, timeout_ms)
        if not verdict.passed:
            raise AssertionError(f"{expression}\n{verdict.explanation}")
        self.refresh()
        return verdict

    def do(self, action: str, parameters: dict[str, Any] | None = None, *, expect: str | None = None) -> ActionResponse:
        """Runs an action, and fails unless it succeeds and `expect`, or else its postcondition, comes to hold."""
        __tracebackhide__ = True
        return _asserted(self.execute(action, parameters, verify=True, verify_expression=expect))

    def follow(self, response: ActionResponse) -> "LaunchedApp":
        """The new tab, or the other site, that an action led to."""
        __tracebackhide__ = True
        if not response.effects.opened:
            raise AssertionError(f"{response.action} opened no tab, and stayed on its site.")
        return LaunchedApp(self._client.attach(response.effects.opened[-1]), self._child, self.daemon, self._client)


@contextmanager
def launch(
    target: str | Sequence[str | Path],
    *,
    ready: str | None = None,
    name: str = "",
    signature: str | Path | None = None,
    config: str = "",
    headless: bool = True,
    env: Mapping[str, str] | None = None,
    timeout: float = 60.0,
    **options: Any,
) -> Iterator[LaunchedApp]:
    """Opens a URL in a new browser, or runs a command, and attaches. On leaving, all that was started is ended.

    `ready` is an expression to wait for; with none, it waits for the state to have a key, or else for controls.
    `name` picks one app where the command starts several.
    `signature` is a file or its text, and `config` the text of a config.toml. `options`
    go to `Popen`.
    """
    command = [target] if isinstance(target, str) else [str(word) for word in target]
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="nsp-", ignore_cleanup_errors=True)
        home = Home(Path(stack.enter_context(folder)))
        home.signatures.mkdir()
        home.config.write_text(config, encoding="utf-8")
        # A signature's text always has several lines.
        text = signature if "\n" in str(signature) else signature and Path(signature).read_text(encoding="utf-8-sig")
        if text:
            (home.signatures / "app.toml").write_text(str(text), encoding="utf-8")
        child = start(command, home.path, headless=headless, env=env, **options)
        stack.callback(child.stop)
        daemon = stack.enter_context(Daemon(home.path, only=[child.process.pid]))
        client = stack.enter_context(daemon.blocking_client())
        session = attach(client, child, ready=ready, name=name, timeout=timeout)
        # The daemon passes over a signature that is faulty or does not match, which a test must not.
        if text and not client.try_signature(session.app_id, str(text)).matched:
            raise NSPAttachError(f"The signature's [match] does not hold for {session.app_name}.", "attach_refused")
        yield LaunchedApp(session, child, daemon, client)


def start(
    command: Sequence[str], home: Path, *, headless: bool, env: Mapping[str, str] | None = None, **options: Any
) -> Child:
    """`nsp launch`. A browser keeps its profile in `home`."""
    extra = ({"NSP_HEADLESS": "1"} if headless else {}) | dict(env or {})
    return Child(["launch", "--", *command], environment(home, extra), home / "app.log", **options)


def attach(
    client: BlockingClient, child: Child, *, ready: str | Literal[False] | None, name: str, timeout: float
) -> BlockingSession:
    """Waits for the app that the child starts to appear; and to be ready, unless `ready` is False."""
    session: BlockingSession | None = None
    obstacle = "No app appeared. `nsp doctor` checks each probe."
    drawn: float | None = None
    detachments: list[float] = []

    def is_ready() -> bool:
        nonlocal session, obstacle, drawn
        if not child.family():
            raise NSPNotFoundError(
                f"The program exited with status {child.process.returncode}. {child.output}", "app_not_found"
            )
        try:
            if session is None or session.state.runtime == "native":
                session = _session(client, child, name, model=ready is not False)
            if session is None or ready is False:
                return session is not None
            if ready is None:
                obstacle = "Its state stayed empty. Pass ready='true' if that is right."
                if session.refresh(fresh_probe=True).objects:
                    return True
                drawn = drawn or (time.monotonic() if session.screen.read().controls else None)
                return drawn is not None and time.monotonic() - drawn > MODEL_PATIENCE_S
            verdict = session.verify(ready, 1000)
            obstacle = f"`{ready}` did not hold: {verdict.explanation.partition(' — ')[2]}"
            return verdict.passed and bool(session.refresh())
        except (NSPAttachError, NSPNotFoundError, NSPProcessDetachedError, NSPTimeoutError) as error:
            if error.code == "ambiguous_app":
                raise
            if error.code == "probe_detached":
                detachments.append(time.monotonic())
                if len(detachments) > 3 and detachments[-1] - detachments[0] > DETACHED_PATIENCE_S:
                    raise NSPNotFoundError(error.message, "app_not_found") from error
            # A runtime that is still starting refuses, and a page may redirect.
            session, obstacle = None, error.message
            return False

    if not wait_until(is_ready, timeout) or session is None:
        raise NSPTimeoutError(f"The app was not ready within {timeout:g} s. {obstacle} {child.output}", "wait_timeout")
    return session


def _session(client: BlockingClient, child: Child, name: str, *, model: bool) -> BlockingSession | None:
    apps = [app for app in child.apps_among(client.list_apps()) if name.casefold() in app.app_name.casefold()]
    if len(apps) > 1:
        names = ", ".join(repr(app.app_name[:60]) for app in apps)
        raise NSPAttachError(f"The command started several apps: {names}. Pick one with `name`.", "ambiguous_app")
    return client.attach(apps[0].app_id, window_id=apps[0].window_id, model=model) if apps else None
