"""The SDK's exceptions, and the one place where gRPC's become them."""

import grpc


class NSPError(Exception):
    """A refusal. `code` is the daemon's, and the message names the cause and the remedy."""

    # An action was sent, and no answer came. With any other error, nothing ran.
    may_have_run = False

    def __init__(self, message: str, code: str = "internal", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.retry_after = retry_after


class NSPConnectionError(NSPError):
    """The daemon cannot be reached, or went away during the call."""


class NSPInvalidRequestError(NSPError):
    """The request or its expression is malformed or too large."""


class NSPAuthError(NSPError):
    """The key is missing, wrong, or lacks a scope."""


class NSPNotFoundError(NSPError):
    """There is no such app or action."""


class NSPTimeoutError(NSPError, TimeoutError):
    """The app did not answer, or a wait ran out."""


class NSPAttachError(NSPError):
    """Several apps match, or attaching is not safe."""


class NSPPreconditionError(NSPError):
    """The precondition did not hold, so nothing ran."""


class NSPConfidenceTooLowError(NSPError):
    """The state's confidence is below the action's gate."""


class NSPIrreversibleNotConfirmedError(NSPError):
    """An irreversible action was asked for with `verify=False`."""


class NSPRateLimitError(NSPError):
    """Too many requests. `retry_after` gives the seconds to wait."""


class NSPProcessDetachedError(NSPError):
    """The app has exited, gone to another site, or been detached."""


class NSPTargetError(NSPError):
    """No control matches the target, several do, or something is in its way. No input was sent."""


class NSPActionError(NSPError):
    """A `session.jvm` or `session.clr` call was dispatched and gave no value. `code` is its outcome."""


_BY_CODE: dict[str, type[NSPError]] = {
    "invalid_request": NSPInvalidRequestError,
    "invalid_expression": NSPInvalidRequestError,
    "too_large": NSPInvalidRequestError,
    "unauthorized": NSPAuthError,
    "forbidden": NSPAuthError,
    "app_not_found": NSPNotFoundError,
    "action_not_available": NSPNotFoundError,
    "execution_timeout": NSPTimeoutError,
    "ambiguous_app": NSPAttachError,
    "attach_refused": NSPAttachError,
    "precondition_failed": NSPPreconditionError,
    "confidence_too_low": NSPConfidenceTooLowError,
    "irreversible_not_confirmed": NSPIrreversibleNotConfirmedError,
    "target_not_found": NSPTargetError,
    "ambiguous_target": NSPTargetError,
    "target_blocked": NSPTargetError,
    "rate_limited": NSPRateLimitError,
    "probe_detached": NSPProcessDetachedError,
}

# How gRPC says that it had no connection to send the call on.
_NEVER_CONNECTED = "failed to connect to all addresses"


def translate(error: grpc.RpcError, target: str, *, may_have_acted: bool) -> NSPError:
    # Imported here to keep them off the start-up path.
    from google.rpc import error_details_pb2, status_pb2

    trailers: dict[str, bytes] = dict(iter(error.trailing_metadata() or ()))  # type: ignore[arg-type]
    status = status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b""))
    reason, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for detail in status.details:
        _ = detail.Unpack(reason) or detail.Unpack(retry)
    if reason.reason:
        wait = retry.retry_delay.ToTimedelta().total_seconds() if retry.HasField("retry_delay") else None
        return _BY_CODE.get(reason.reason, NSPError)(status.message, reason.reason, wait)
    if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return NSPInvalidRequestError(f"The request is too large; the limit is 4 MiB. ({error.details()})", "too_large")
    failure: NSPError
    if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
        failure = NSPTimeoutError(f"The daemon at {target} did not answer in time.", "deadline_exceeded")
    else:
        message = f"The daemon at {target} cannot be reached. Start it with `nsp serve`. ({error.details()})"
        failure = NSPConnectionError(message, "unavailable")
    if may_have_acted and not (error.details() or "").startswith(_NEVER_CONNECTED):
        caution = "The action may or may not have run; a retry with an idempotency_key is safe."
        failure = type(failure)(f"{failure} {caution}", failure.code)
        failure.may_have_run = True
    return failure
