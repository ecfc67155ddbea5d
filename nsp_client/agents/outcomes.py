"""The reply to an action: its verdict, what it set off, and what the screen and the model now show of it."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from nsp_client.agents.changes import Change
from nsp_client.agents.reply import counted, paged
from nsp_client.agents.sketch import clip, sketch
from nsp_client.results import ActionResponse, Effects, NetworkRequest, Outcome

RESULT_BYTES = 1200
EXPLANATION_BYTES = 700
REQUESTS_BYTES = 450
MAX_LISTED = 3

_HEADINGS = {
    Outcome.FAILED: "failed",
    Outcome.UNVERIFIED: "unverified: it ran, but its effect was not proved",
    Outcome.UNKNOWN: "unknown: the app did not answer, and it may have run",
}


def heading(response: ActionResponse, steps: int) -> str:
    verdict = response.verification
    if not response.success:
        done = steps_done(response)
        where = f", at step {done + 1} of {steps}" if done is not None and done < steps else ""
        return f"{_HEADINGS[response.outcome]}{where}."
    if verdict is None or not verdict.expression:
        has_written = any(request.method != "GET" for request in response.effects.requests)
        is_quiet = response.action.startswith("screen.") and not has_written
        return f"succeeded; no condition was checked{', and no HTTP write was sent' * is_quiet}."
    if verdict.already_true:
        return "succeeded, but the condition held beforehand too, so it proves nothing."
    return "succeeded and verified."


def steps_done(response: ActionResponse) -> int | None:
    done = response.result.get("steps_done") if isinstance(response.result, dict) else None
    return done if isinstance(done, int) else None


def lines(response: ActionResponse, url: str | None) -> Iterator[str]:
    """All but the screen and the model."""
    if response.error_message:
        yield clip(response.error_message, EXPLANATION_BYTES)
    is_plain_input = response.action.startswith("screen.") or steps_done(response) is not None
    if response.result is not None and not is_plain_input:
        kept = f" (as {response.result_key})" if response.result_key else ""
        yield f"returned {sketch(response.result, RESULT_BYTES)}{kept}"
    yield from effect_lines(response, url)


def effect_lines(response: ActionResponse, url: str | None) -> Iterator[str]:
    """`url` is the page's, whose origin need not be repeated."""
    effects = response.effects
    # Reads that went well are no news.
    telling = [request for request in effects.requests if request.method != "GET" or _went_wrong(request)]
    telling.sort(key=lambda request: (not _went_wrong(request), (request.method, request.status) == ("POST", 200)))
    # The first write is mostly the one that was meant, and the rest fetch its consequences.
    shown = paged((_request(request, url, is_first=not n) for n, request in enumerate(telling)), 1, REQUESTS_BYTES)[1]
    yield from shown
    if len(telling) > len(shown):
        yield f"…{counted(len(telling) - len(shown), 'more request')}"
    errors = [error for error in effects.errors if error[:100] not in (response.error_message or "")]
    yield from (f"threw {sketch(error, 160)}" for error in errors[:MAX_LISTED])
    yield from (f"downloaded {sketch(download.path, 200)}" for download in effects.downloads[:MAX_LISTED])
    if len(effects.downloads) > MAX_LISTED:
        yield f"…{counted(len(effects.downloads) - MAX_LISTED, 'more download')}"


def as_reported(effects: Effects, room: int) -> list[str]:
    """The daemon's own account of the screen, for when the screen cannot be read."""
    told = [f"dialog: {sketch(effects.dialog, 400)}"] if effects.dialog is not None else []
    told += [f"url: {sketch(effects.navigated_to, 200)}"] if effects.navigated_to else []
    told += (f"opened app: {sketch(app_id, 60)}" for app_id in effects.opened)
    told += (f"appeared: {sketch(line, 200)}" for line in effects.appeared)
    return paged(told, 1, room)[1] if room > 500 else []


def changed(changes: Sequence[Change], room: int) -> list[str]:
    shown = paged((clip(str(change), room - 30) for change in changes), 1, room - 25)[1] if room > 150 else []
    return shown + [f"…{counted(len(changes) - len(shown), 'more change')}"] * (0 < len(shown) < len(changes))


def _went_wrong(request: NetworkRequest) -> bool:
    return request.error is not None or (request.status or 0) >= 400


def _request(request: NetworkRequest, page_url: str | None, *, is_first: bool) -> str:
    origin = "{}://{}/".format(*urlsplit(page_url or ""))
    url = request.url[len(origin) - 1 :] if request.url.startswith(origin) else request.url
    end = request.status or (sketch(request.error, 80) if request.error else "no answer yet")
    body = (
        f" {sketch(request.json, 240 if _went_wrong(request) else 160 if is_first else 60)}"
        if request.json is not None
        else ""
    )
    return f"{clip(request.method, 10)} {sketch(url, 120)} → {end}{body}"
