"""The one exception that reaches clients, and its codes."""

from enum import StrEnum


class Code(StrEnum):
    INVALID_REQUEST = "invalid_request"
    INVALID_EXPRESSION = "invalid_expression"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    APP_NOT_FOUND = "app_not_found"
    ACTION_NOT_AVAILABLE = "action_not_available"
    EXECUTION_TIMEOUT = "execution_timeout"
    AMBIGUOUS_APP = "ambiguous_app"
    TARGET_NOT_FOUND = "target_not_found"
    AMBIGUOUS_TARGET = "ambiguous_target"
    TARGET_BLOCKED = "target_blocked"
    ATTACH_REFUSED = "attach_refused"
    PRECONDITION_FAILED = "precondition_failed"
    TOO_LARGE = "too_large"
    CONFIDENCE_TOO_LOW = "confidence_too_low"
    IRREVERSIBLE_NOT_CONFIRMED = "irreversible_not_confirmed"
    RATE_LIMITED = "rate_limited"
    PROBE_DETACHED = "probe_detached"
    JOURNAL_UNAVAILABLE = "journal_unavailable"
    INTERNAL = "internal"


class NspError(Exception):
    """A refusal. The message names the cause and the remedy."""

    def __init__(self, code: Code, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retry_after = retry_after


class SetupError(Exception):
    """The daemon or a command cannot start. The message names the cause and the remedy."""
