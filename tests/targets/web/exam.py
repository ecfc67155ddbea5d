"""Puts NSP to a user's test on one app: is what I entered in the state, and does an action change my screen?"""

import json
import re
import statistics
import time
from dataclasses import dataclass, field

from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from nsp_client import NSPError, NSPTimeoutError, SubstrateState
from nsp_server.model import keys

ENTERED_BEFORE = ("Quokka", "Wombat")
ENTERED_AFTER = "Numbat"
SENT_BY_ACTION = "Bilby"
MAX_NAMESAKES = 3
# What was entered also lingers in such places, and they are not the model.
ECHOES = ("history", "undo", "search", "_index", "debounce", "widget", "snack")


@dataclass
class Score:
    app: str
    key: str | None = None
    action: str | None = None
    # Just before the action.
    state: SubstrateState | None = None
    attach_ms: float | None = None
    capture_ms: float | None = None
    misses: list[str] = field(default_factory=list)


def keys_holding(state, text):
    """Shortest first."""
    holding = (key for key, value in state.objects.items() if isinstance(value, str) and text in value)
    return sorted((key for key in holding if not any(echo in key.lower() for echo in ECHOES)), key=len)


async def examine(app, patience_s):
    score = Score(app.driver.name)
    try:
        session = await _read(app, score, patience_s)
        await _act(app, session, score, patience_s)
    except NSPError as error:
        score.misses.append(f"{error.code}: {error}")
    return score


async def _read(app, score, patience_s):
    async def find(text, when):
        try:
            return keys_holding(await session.wait_for(lambda s: keys_holding(s, text), timeout=patience_s), text)[0]
        except NSPTimeoutError:
            score.misses.append(f"what was entered {when} the attach is not in the state")
            return None

    early = () if app.driver.attach_first else ENTERED_BEFORE
    for text in early:
        await app.enter(text)
    await app.listed()
    started = time.perf_counter()
    session = await app.attach()
    had_it = not early or await find(early[-1], "before")
    if had_it:
        score.attach_ms = (time.perf_counter() - started) * 1000
        await app.enter(ENTERED_AFTER)
        score.key = await find(ENTERED_AFTER, "after")
    score.capture_ms = statistics.median([await _capture_ms(session) for _ in range(9)])
    score.state = session.state
    return session


async def _capture_ms(session):
    started = time.perf_counter()
    await session.refresh(fresh_probe=True)
    return (time.perf_counter() - started) * 1000


async def _act(app, session, score, patience_s):
    entered = ENTERED_AFTER if score.attach_ms else ENTERED_BEFORE[-1]
    record = keys.join(keys.split(score.key)[:-1] or ["none"]) if score.key else "none"
    failures = []
    for act in app.driver.acts:
        written = json.dumps(act.arguments).replace("{text}", SENT_BY_ACTION)
        arguments = json.loads(written.replace('"{entry}"', json.dumps(record)))
        names = [name for name in session.actions if re.search(rf"(?<![A-Za-z])(?:{act.name})\W*$", name, re.I)]
        if not names:
            failures.append(f"no action is named `{act.name}`")
        for name in sorted(names, key=len)[:MAX_NAMESAKES]:
            if failure := await _try(app, session, name, arguments, act.shows, entered, patience_s):
                failures.append(f"`{name}` {failure}")
            else:
                score.action = name
                return
    score.misses += failures


async def _try(app, session, name, arguments, shows, entered, patience_s):
    """Why the action did not change the screen, or None if it did."""
    if name not in session.actions:
        return "is gone"
    parameters = [parameter.name for parameter in session.actions[name].parameters]
    if len(parameters) < len(arguments):
        return f"takes {len(parameters)} of the {len(arguments)} arguments"
    text, state = (shows.format(text=SENT_BY_ACTION), "visible") if shows else (entered, "hidden")
    if app.driver.shown:
        await app.shows(text, "hidden" if shows else "visible")
    else:
        picture = await app.page.locator("canvas").first.screenshot()
    try:
        result = await session.execute(name, dict(zip(parameters, arguments, strict=False)))
    except NSPError as error:
        return f"was refused ({error.code}): {error}"
    if not result.success:
        return f"{result.outcome}: {result.error_message}"
    if not app.driver.shown:
        return "left the picture as it was" if picture == await app.page.locator("canvas").first.screenshot() else None
    try:
        await app.shows(text, state, patience_s)
    except PlaywrightTimeoutError:
        return "ran, and the screen did not change"
    return None
