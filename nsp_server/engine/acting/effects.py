"""What an action set off, gathered over its steps, and made fit for its caller to see."""

from collections.abc import Callable
from urllib.parse import urlsplit

from msgspec import msgpack, structs, to_builtins

from nsp_server.engine.subject import Subject
from nsp_server.model.effects import NO_SERVER, READING_METHODS, ActivityReport, Effects, Request, SeenRequest
from nsp_server.model.values import Value
from nsp_server.redaction.redactor import Redactor
from nsp_server.screen.differences import appeared_and_disappeared, opened_dialog

MAX_LISTED = 50
# A condition sees far more than a reply holds, so that a cut cannot make it true.
MAX_LISTED_FOR_CONDITIONS = 200_000
MAX_URL_LENGTH = 2000
MAX_JSON_BYTES_IN_ALL = 200_000

# An answer with any other field may be a record, whose `error` or `success` is data.
_ENVELOPE = frozenset(
    "ok success status error errors message msg code detail details reason data result jsonrpc extensions".split()  # noqa: SIM905
)


def is_write(seen: SeenRequest) -> bool:
    return seen.request.method not in READING_METHODS and not seen.is_query


def has_failed(request: Request) -> bool:
    return request.error is not None or (request.status or 0) >= 400 or is_refusal(request.json)


def is_refusal(json: Value) -> bool:
    """GraphQL, JSON-RPC and many a hand-made API refuse with a status of 200."""
    if not isinstance(json, dict) or not _ENVELOPE.issuperset(json.keys() - {"id"} if "jsonrpc" in json else json):
        return False
    if json.get("ok") is False or json.get("success") is False or json.get("status") in ("error", "fail"):
        return True
    data = json.get("data") or json.get("result") or json.get("ok") or json.get("success")
    results = [*data.values()] if isinstance(data, dict) else [data]
    has_errors = json.get("error") or json.get("errors") or any(map(_is_graphql_error, results))
    return bool(has_errors) and all(result is None or _is_graphql_error(result) for result in results)


def _is_graphql_error(result: Value) -> bool:
    return isinstance(result, dict) and bool(
        str(result.get("__typename")).endswith("Error") or result.get("userErrors")
    )


def is_outage(request: Request) -> bool:
    """The server is down or broken, as opposed to the page giving the request up, or the server saying no."""
    return (request.status or 0) >= 500 or bool(NO_SERVER.search(request.error or ""))


def own_writes(report: ActivityReport) -> list[SeenRequest]:
    return [seen for seen in report.requests if seen.is_own_site and is_write(seen)]


def is_active(report: ActivityReport) -> bool:
    """An error is no sign that anything was done."""
    return structs.replace(report, errors=[], lost_socket=None) != ActivityReport()


def visible(report: ActivityReport, may_see: Callable[[str], bool]) -> ActivityReport:
    """Without what happened in frames that the caller may not see."""
    url = report.navigated_to
    if url and not may_see(origin := "{0.scheme}://{0.netloc}".format(urlsplit(url))) and url.startswith("http"):
        url = origin
    return structs.replace(
        report,
        requests=[seen for seen in report.requests if may_see(seen.frame)],
        errors=[seen for seen in report.errors if may_see(seen.frame)],
        navigated_to=url,
        lost_socket=report.lost_socket if report.lost_socket and may_see(report.lost_socket.frame) else None,
    )


class Gathered:
    def __init__(self) -> None:
        self.reports: list[ActivityReport] = []
        self.opened: list[str] = []
        # The tab has gone to a place that the caller may not see, or that is no app.
        self.has_left = False

    def effects(self, subject: Subject, *latest: ActivityReport, most: int = MAX_LISTED) -> Effects:
        tracker, reports = subject.tracker, [*self.reports, *latest]
        redactor = tracker.redactor
        appeared: list[str] = []
        disappeared: list[str] = []
        dialog = reports[-1].dialog if reports else None
        if before := subject.before(tracker.screen):
            ledger = subject.ledger(tracker.screen)
            appeared, disappeared = appeared_and_disappeared(ledger, before, most)
            dialog = opened_dialog(ledger, before) if dialog is None else dialog
        return Effects(
            requests=_requests([seen for report in reports for seen in report.requests], redactor, most),
            errors=[redactor.message(seen.message) for report in reports for seen in report.errors][:most],
            appeared=appeared,
            # These were redacted before the action, which may have turned up new secrets.
            disappeared=[*map(redactor.text, disappeared)],
            navigated_to=next((url_of(r.navigated_to, redactor) for r in reversed(reports) if r.navigated_to), None),
            opened=[*dict.fromkeys(self.opened)],
            dialog=dialog and redactor.message(dialog),
            downloads=[download for report in reports for download in report.downloads],
        )

    def for_condition(self, subject: Subject, *latest: ActivityReport) -> Value:
        return to_builtins(self.effects(subject, *latest, most=MAX_LISTED_FOR_CONDITIONS))


def url_of(url: str, redactor: Redactor) -> str:
    return redactor.message(url[: 4 * MAX_URL_LENGTH])[:MAX_URL_LENGTH]


def _requests(requests: list[SeenRequest], redactor: Redactor, most: int) -> list[Request]:
    by_worth = sorted(enumerate(requests), key=lambda each: (not has_failed(each[1].request), not is_write(each[1])))
    kept, room = {}, MAX_JSON_BYTES_IN_ALL * most // MAX_LISTED
    for place, seen in by_worth[:most]:
        request = seen.request
        room -= len(msgpack.encode(request.json))
        json = redactor.value(request.json) if room >= 0 else None
        kept[place] = structs.replace(request, url=url_of(request.url, redactor), json=json)
    return [kept[place] for place in sorted(kept)]
