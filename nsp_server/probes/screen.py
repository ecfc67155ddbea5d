"""What the engine asks of a probe whose apps have a screen, or do things that their memory does not show.

Both belong to the window, not to what it shows: when a tab goes to another site, they work until the connection is
closed. Neither costs the app anything until it is first used.
"""

from collections.abc import AsyncGenerator, Callable
from typing import Protocol

from nsp_server.model.effects import ActivityReport
from nsp_server.model.input import Delivery, Gesture, Input
from nsp_server.model.screen import ScreenCapture


class Screen(Protocol):
    """Raises as `Connection` does. The engine runs one of `capture`, `select` and `deliver` at a time."""

    @property
    def inputs(self) -> frozenset[type[Input]]:
        """The kinds that it can deliver. The app has a `screen.*` action for each."""

    async def capture(self, *, full: bool) -> ScreenCapture:
        """During a page load, this waits for the new document."""

    async def changed(self) -> None:
        """Returns once the screen may differ from the last capture. A toolkit that cannot tell just pauses."""

    async def select(self, css: str) -> list[int]:
        """The nodes that match, in reading order. The next capture has them all, a hidden file input too."""

    async def deliver(self, input: Input, may_see: Callable[[str], bool]) -> Delivery:
        """One try: scrolls to the target, checks it, and sends real input, at most once.

        `may_see` tells, by an app's identity, whether the caller may go back to it or answer its dialog. `NspError`
        promises that nothing was sent; else raise `NoAnswerError`.
        """

    def record(self) -> AsyncGenerator[Gesture | None, None]:
        """None once it is listening, then what a person does, across page loads."""


class Observation(Protocol):
    """What one action sets off. Its waits end early when a dialog opens or the app dies, and may be cancelled."""

    def report(self) -> ActivityReport:
        """All so far."""

    async def changed(self) -> None:
        """Returns once `report` differs from the last one taken."""

    async def answered(self) -> None:
        """Returns when the writes that it has sent have their answers, and its page loads and downloads have ended."""

    async def settled(self) -> None:
        """As `answered`, and its other requests, short timers and the drawing that they lead to are over too."""

    def close(self) -> None: ...


class Activity(Protocol):
    async def observe(self, *, is_brief: bool = False) -> Observation:
        """Begins just before an action. It works while a dialog is open, so that its answer has effects too.

        `is_brief` says that the action can be proved without waiting for the app to draw."""
