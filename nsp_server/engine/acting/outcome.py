"""The rules that turn what was seen into an outcome, for every runtime."""

import time

from msgspec import Struct, field, structs

from nsp_server.engine.acting import effects
from nsp_server.model.effects import ActivityReport, SeenError, SeenRequest
from nsp_server.model.results import Outcome, Verification
from nsp_server.model.values import Value
from nsp_server.redaction.redactor import Redactor

MAY_REPEAT = "Repeating it could do it twice; read the state first."
SAFE_TO_REPEAT = "It is a read, so repeating it is safe."


class Seen(Struct, kw_only=True):
    """All that is known of one action once it has been dispatched."""

    # It ran to its end, or the input was delivered.
    executed: bool = False
    result: Value = None
    threw: str | None = None
    no_answer: str | None = None
    # The field was read back, and holds the value.
    took_value: bool = False
    has_died: bool = False
    excuses_writes: bool = False
    report: ActivityReport = field(default_factory=ActivityReport)
    # None where there is no condition.
    verification: Verification | None = None
    # None where nobody asked.
    saw_change: bool | None = None
    # A sign that the app refused it, looked for where no condition proves anything.
    complaint: str | None = None
    # What came of its last input or call, where `report` begins after that.
    last_report: ActivityReport = field(default_factory=ActivityReport)


class Verdict(Struct, frozen=True):
    outcome: Outcome
    message: str | None = None
    verification: Verification | None = None
    # What repeating the action would do, where more is known than its class tells.
    on_repeating: str | None = None


def judge(seen: Seen, redactor: Redactor) -> Verdict:
    verification, report = seen.verification, seen.report
    if seen.threw is not None:
        return Verdict(Outcome.FAILED, redactor.message(seen.threw))
    if thrown := next((error for error in report.errors if error.is_from_handler), None):
        return Verdict(Outcome.FAILED, f"The app's handler threw: {redactor.message(thrown.message)}")
    if not seen.executed and report.dialog is not None:
        return Verdict(Outcome.UNVERIFIED, "The call opened a dialog, and has not ended. Answer the dialog.")
    if seen.no_answer is not None:
        return Verdict(Outcome.UNKNOWN, f"{redactor.message(seen.no_answer)} It may or may not have run.")
    if seen.has_died and not (verification and verification.passed):
        return Verdict(Outcome.UNKNOWN, "The app exited or closed before its answer was complete.", verification)
    if not seen.excuses_writes and (write := failed_write(report)):
        message = f"The action ran, but {_trouble(write, redactor)}."
        return Verdict(Outcome.UNVERIFIED, message, _overruled(verification, message))
    thrown = _uncaught(seen.last_report) or _uncaught(report)
    if thrown and not (verification and verification.passed) and (verification or seen.saw_change is False):
        return Verdict(Outcome.FAILED, f"The app threw: {redactor.message(thrown.message)}", verification)
    if verification and not verification.passed:
        why = f"The action ran, but its condition did not hold. {verification.explanation}"
        return Verdict(Outcome.UNVERIFIED, why, verification)
    if doubt := _doubt(seen, redactor):
        message = f"The action ran, but {doubt}."
        return Verdict(Outcome.UNVERIFIED, message, _overruled(verification, message))
    if verification or seen.saw_change is None:
        return Verdict(Outcome.SUCCEEDED, None, verification)
    if read := _lost_read(seen.last_report) or _lost_read(report):
        message = f"The action ran, but {_trouble(read, redactor)}, so what changed may be only an error message."
        return Verdict(Outcome.UNVERIFIED, message, _unconditional(False, message))
    if thrown:
        message = f"The app changed, but it also threw: {redactor.message(thrown.message)}"
        return Verdict(Outcome.UNVERIFIED, message, _unconditional(False, f"{message}."))
    if seen.saw_change or seen.took_value:
        what = "The field holds the value" if seen.took_value else "The app changed"
        return Verdict(Outcome.SUCCEEDED, None, _unconditional(True, f"{what}, but no condition was checked."))
    nothing = _unconditional(False, "Nothing changed in the app, and no condition was checked.")
    if seen.result is not None:
        return Verdict(Outcome.SUCCEEDED, None, nothing)
    return Verdict(Outcome.UNVERIFIED, "The action ran, but it returned nothing and nothing changed.", nothing)


def failed_write(report: ActivityReport) -> SeenRequest | None:
    """One that failed, or is still unanswered. A 401 does not count if the app signed in and sent it again."""
    writes = effects.own_writes(report)
    for place, write in enumerate(writes):
        request = write.request
        is_mended = request.status == 401 and any(
            (later.method, later.url) == (request.method, request.url) and later.status and later.status < 400
            for later in (each.request for each in writes[place + 1 :])
        )
        if (effects.has_failed(request) and not is_mended) or (request.status is None and report.dialog is None):
            return write
    return None


def _doubt(seen: Seen, redactor: Redactor) -> str | None:
    socket = seen.report.lost_socket or (None if seen.verification else seen.last_report.lost_socket)
    is_judged = seen.verification or seen.saw_change
    if socket and is_judged and not (seen.excuses_writes or seen.took_value):
        url = effects.url_of(socket.url, redactor)[:300]
        return f"the page has lost its WebSocket to {url}, so what it shows may not be stored"
    return seen.complaint


def _uncaught(report: ActivityReport) -> SeenError | None:
    """An async handler's failure comes as a rejection. A new page's errors, or those after a write, are not that."""
    return None if report.navigated_to or effects.own_writes(report) else next(iter(report.errors), None)


def _lost_read(report: ActivityReport) -> SeenRequest | None:
    """One that the app's server could not answer. An app often checks a form by a read, and then sends no write.

    Or the page that the tab went to, if that is an error.
    """
    latest = {seen.request.url: seen for seen in report.requests if seen.is_own_site}
    page = (report.navigated_to or "").partition("#")[0]
    load = next((seen for seen in reversed(report.requests) if seen.request.url == page), None)
    if load and (load.request.status or 0) >= 400 and not effects.is_write(load):
        return load
    return next((seen for seen in latest.values() if effects.is_outage(seen.request)), None)


def _trouble(seen: SeenRequest, redactor: Redactor) -> str:
    request = seen.request
    kind = "write" if effects.is_write(seen) else "request"
    came = f"failed ({request.error})" if request.error else f"got {request.status or 'no answer in time'}"
    came += ", with an answer that says that it failed" * ((request.status or 400) < 400)
    return f"its {kind} {request.method} {effects.url_of(request.url, redactor)[:300]} {came}"


def _overruled(verification: Verification | None, message: str) -> Verification:
    if verification is None:
        return _unconditional(False, message)
    return structs.replace(verification, passed=False, explanation=f"{verification.explanation}. {message}")


def _unconditional(passed: bool, explanation: str) -> Verification:
    return Verification(
        passed=passed,
        expression="",
        computed_value=None,
        explanation=f"{explanation} Give a verify_expression to prove its effect.",
        latency_ms=0,
        poll_cycles=1,
        evaluated_at=time.time(),
    )
