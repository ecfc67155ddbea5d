"""Gives one input to an app's screen, waiting until its target can take it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress

from msgspec import structs

from nsp_server.engine.subject import Subject
from nsp_server.model import input as inputs
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import REDACTED
from nsp_server.model.steps import DoneStep
from nsp_server.model.values import Value
from nsp_server.probes.interface import NoAnswerError
from nsp_server.screen import actions, portable, targets
from nsp_server.screen.targets import Description
from nsp_server.screen.view import View

# A cover can slide away, or a button come to rest, with no change in what the screen reports.
FIRST_RETRY_S = 0.01
LAST_RETRY_S = 0.2

_OBSTACLES = {
    "changed": "keeps changing under the pointer",
    "disabled": "is disabled",
    "read_only": "is read-only",
    "moving": "keeps moving",
    "covered": "is covered",
    "hidden": "cannot be brought into view",
    "loading": "is on a page that has not finished loading",
}


class _NotYetError(NspError):
    """A refusal, unless the screen changes in time."""


class Operator:
    def __init__(self, subject: Subject, action: str, arguments: dict[str, Value]) -> None:
        self._subject = subject
        self._action = action
        self._operation = actions.parse(action, arguments)
        # What it types, until the field is known to hold no secret.
        self.typed: str | None = actions.typed_text(action, arguments)
        self.done: DoneStep | None = None
        self._made: inputs.Input | None = None
        self._has_hovered = False

    async def operate(
        self, timeout_ms: int, prepare: Callable[[], Awaitable[None]], *, dry_run: bool
    ) -> inputs.Delivered | inputs.NotTaken:
        """`prepare` captures the screen and makes the checks, before each try. `NspError`: nothing was sent."""
        tracker = self._subject.tracker
        deadline, pause = time.monotonic() + timeout_ms / 1000, FIRST_RETRY_S
        with ExitStack() as stack:
            while True:
                await prepare()
                try:
                    return await self._try(timeout_ms, dry_run=dry_run)
                except _NotYetError as error:
                    refusal = error
                    if error.code == Code.TARGET_NOT_FOUND and not dry_run:
                        await self._hover_over_row(timeout_ms)
                except NspError as error:
                    raise tracker.explained(error) from None
                if (left := deadline - time.monotonic()) <= 0:
                    raise tracker.explained(NspError(refusal.code, f"Nothing was sent. {refusal.message}"))
                stack.enter_context(tracker.screen.poller.following())
                ledger = self._subject.ledger(tracker.screen)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, pause)):
                        await tracker.change_after({ledger: ledger.sequence})
                pause = min(2 * pause, LAST_RETRY_S)

    async def _try(self, timeout_ms: int, *, dry_run: bool) -> inputs.Delivered | inputs.NotTaken:
        source, view = self._subject.tracker.screen, self._subject.view
        self._check_dialog(view)
        selected = await self._select()
        async with source.in_turn() as screen:
            aims = {name: self._aim(view, target, selected.get(name)) for name, target in self._targets().items()}
            made = self._made = self._input(view, aims)
            if dry_run:
                return inputs.Delivered()
            self.done = portable.step_of(view, made, self._targets())
            if self.done and self.done.step.parameters.get(actions.TYPED.get(self._action, "")) != REDACTED:
                self.typed = None
            try:
                async with asyncio.timeout(timeout_ms / 1000):
                    delivery = await screen.deliver(made, view.may_see)
            finally:
                source.acted()
            if isinstance(delivery, inputs.Blocked):
                raise self._blocked(view, aims, delivery)
        if isinstance(delivery, inputs.NotTaken) and self.typed is not None:
            return structs.replace(delivery, value=REDACTED)
        return delivery

    async def _hover_over_row(self, timeout_ms: int) -> None:
        """Many lists show a row's controls only under the pointer. This is tried once, and presses nothing."""
        source, view, target = self._subject.tracker.screen, self._subject.view, self._targets().get("target")
        if self._has_hovered or not (isinstance(target, Description) and target.within):
            return
        with suppress(NspError, NoAnswerError, TimeoutError):
            async with source.in_turn() as screen, asyncio.timeout(timeout_ms / 1000):
                if inputs.Hover in screen.inputs:
                    row = targets.choose(view, Description(text=target.within), None)
                    delivery = await screen.deliver(inputs.Hover(row), view.may_see)
                    self._has_hovered = not isinstance(delivery, inputs.Blocked)
                    source.acted()

    async def has_switched_since(self, settled: Callable[[], Awaitable[None]]) -> bool:
        """Many a switch moves only once the server has answered."""
        made = self._made
        if not isinstance(made, inputs.Fill) or (wanted := str(made.value).lower()) not in ("true", "false"):
            return False
        await settled()
        with suppress(NspError):
            await self._subject.refresh(self._subject.tracker.screen, fresh=True)
            node = self._subject.view.tree.nodes.get(made.aim.node)
            return bool(node and node.details and node.details.checked is (wanted == "true"))
        return False

    def _targets(self) -> dict[str, actions.Target]:
        return self._operation.targets()

    def _check_dialog(self, view: View) -> None:
        is_answer = isinstance(self._operation, actions.Answer)
        if is_answer and view.dialog is None:
            raise NspError(
                Code.TARGET_NOT_FOUND,
                "None of the browser's own dialogs is open. A dialog of the page's has controls: click one of those.",
            )
        if view.dialog is not None and not is_answer:
            raise NspError(
                Code.TARGET_BLOCKED,
                f"Nothing was sent, because a dialog is open: {view.dialog[:200]!r}. Answer it with `screen.answer`.",
            )

    async def _select(self) -> dict[str, list[int]]:
        source, selected = self._subject.tracker.screen, {}
        for name, target in self._targets().items():
            if isinstance(target, targets.Description) and target.css:
                async with source.in_turn() as screen:
                    selected[name] = await screen.select(target.css)
        if not all(node in self._subject.view.tree.nodes for nodes in selected.values() for node in nodes):
            await source.refresh(fresh=True)
        return selected

    def _aim(self, view: View, target: actions.Target, selected: list[int] | None) -> inputs.Aim:
        try:
            return targets.choose(view, target, selected, wants_field=isinstance(self._operation, actions.Fill))
        except NspError as error:
            if error.code == Code.TARGET_NOT_FOUND and not isinstance(target, str):
                raise _NotYetError(error.code, error.message) from None
            raise

    def _input(self, view: View, aims: dict[str, inputs.Aim]) -> inputs.Input:
        if isinstance(self._operation, actions.Goto):
            url, origin = self._operation.destination(view.url or "")
            if not view.may_see(origin):
                raise NspError(Code.FORBIDDEN, f"This key may not go to {origin}. Use a key that covers that app.")
            return inputs.Goto(url)
        if isinstance(self._operation, actions.Press) and not aims and view.focus < 0 and self._subject.key.apps:
            raise NspError(Code.FORBIDDEN, "The focus is in a frame that this key may not see. Give a `target`.")
        return self._operation.input(aims)

    def _blocked(self, view: View, aims: dict[str, inputs.Aim], blocked: inputs.Blocked) -> NspError:
        what = targets.describe(view, aims["target"].node) if aims else "The screen"
        outers = [*view.tree.ancestors(blocked.by)] if blocked.by in view.tree.nodes else []
        # A dialog's backdrop says nothing of itself.
        by = next((node for node in (*outers[:1], view.modal) if node and view.tree.text(node)), blocked.by)
        obstacle = f" by {targets.describe(view, by)}" if by and by in view.tree.nodes else ""
        return _NotYetError(
            Code.TARGET_BLOCKED, f"{what} {_OBSTACLES[blocked.reason]}{obstacle}. Deal with that first, or wait longer."
        )
