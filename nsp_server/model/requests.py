"""What clients ask for. A request checks itself as it is made, whichever adapter makes it."""

import re

from msgspec import Struct, field

from nsp_server.model.errors import Code, NspError
from nsp_server.model.keys import MAX_KEY_LENGTH
from nsp_server.model.steps import MAX_STEPS
from nsp_server.model.values import MAX_NESTING, Value, nested_too_deep

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_EXPRESSION_LENGTH = 2048
MAX_NAME_LENGTH = 512


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise NspError(Code.INVALID_REQUEST, f"`{name}` must be from {least:,} to {most:,}, not {value:,}.")


def _check_length(name: str, text: str | None, most: int, code: Code = Code.INVALID_REQUEST) -> None:
    if text and len(text) > most:
        raise NspError(code, f"`{name}` has {len(text):,} characters. Shorten it to {most:,} or fewer.")


class AppRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pid: int | None = None
    app_id: str | None = None
    window_id: str | None = None

    def __post_init__(self) -> None:
        if self.pid is not None:
            _check_range("pid", self.pid, 1, 2**31 - 1)
        elif not self.app_id:
            raise NspError(Code.INVALID_REQUEST, "Name the app with `pid` or `app_id`; `nsp apps` lists them.")
        _check_length("app_id", self.app_id, MAX_NAME_LENGTH)
        _check_length("window_id", self.window_id, MAX_NAME_LENGTH)


class AttachRequest(AppRequest, frozen=True, kw_only=True):
    signal: bool = False
    trial_signature: str | None = None


class WatchRequest(AppRequest, frozen=True, kw_only=True):
    prefix: str = ""
    cursor: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("prefix", self.prefix, MAX_KEY_LENGTH)
        _check_length("cursor", self.cursor, MAX_NAME_LENGTH)


class StateRequest(WatchRequest, frozen=True, kw_only=True):
    fresh: bool = False


class VerifyRequest(AppRequest, frozen=True, kw_only=True):
    expression: str
    timeout_ms: int = 5000

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("expression", self.expression, MAX_EXPRESSION_LENGTH, Code.INVALID_EXPRESSION)
        _check_range("timeout_ms", self.timeout_ms, 100, 30_000)


class ExecuteRequest(AppRequest, frozen=True, kw_only=True):
    action: str
    parameters: dict[str, Value] = field(default_factory=dict)
    verify: bool | None = None
    verify_expression: str | None = None
    verify_timeout_ms: int = 5000
    fresh_state: bool = False
    precondition: str | None = None
    idempotency_key: str | None = None
    dry_run: bool = False
    timeout_ms: int = 20_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.action:
            raise NspError(Code.INVALID_REQUEST, "Name the `action` to run; `nsp actions APP` lists them.")
        _check_length("action", self.action, MAX_NAME_LENGTH)
        _check_length("idempotency_key", self.idempotency_key, MAX_NAME_LENGTH)
        _check_length("verify_expression", self.verify_expression, MAX_EXPRESSION_LENGTH, Code.INVALID_EXPRESSION)
        _check_length("precondition", self.precondition, MAX_EXPRESSION_LENGTH, Code.INVALID_EXPRESSION)
        _check_range("verify_timeout_ms", self.verify_timeout_ms, 100, 30_000)
        _check_range("timeout_ms", self.timeout_ms, 100, 120_000)
        if nested_too_deep(self.parameters):
            raise NspError(Code.TOO_LARGE, f"`parameters` is nested more than {MAX_NESTING} deep. Flatten it.")


class SearchRequest(AppRequest, frozen=True, kw_only=True):
    query: str = ""
    prefix: str = ""
    limit: int = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.query.strip():
            raise NspError(Code.INVALID_REQUEST, "Give the words to look for.")
        _check_length("query", self.query, MAX_NAME_LENGTH)
        _check_length("prefix", self.prefix, MAX_KEY_LENGTH)
        _check_range("limit", self.limit, 1, 500)


class RecordRequest(AppRequest, frozen=True, kw_only=True):
    recording_id: str | None = None
    discard: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.discard and not self.recording_id:
            raise NspError(Code.INVALID_REQUEST, "Give the `recording_id` of the recording to discard.")


class LearnRequest(AppRequest, frozen=True, kw_only=True):
    name: str = ""
    action_ids: list[str] = field(default_factory=list)
    parameters: dict[str, Value] = field(default_factory=dict)
    recording_id: str | None = None
    description: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", self.name):
            raise NspError(
                Code.INVALID_REQUEST, "`name` must be like `add_todo`: up to 64 letters, digits, `_` and `-`."
            )
        if bool(self.action_ids) == bool(self.recording_id):
            raise NspError(Code.INVALID_REQUEST, "Give either `action_ids`, from the journal, or a `recording_id`.")
        _check_range("the number of action_ids", len(self.action_ids), 0, MAX_STEPS)
        _check_range("the number of parameters", len(self.parameters), 0, 100)
        _check_length("description", self.description, MAX_EXPRESSION_LENGTH)
        if nested_too_deep(self.parameters):
            raise NspError(Code.TOO_LARGE, f"`parameters` is nested more than {MAX_NESTING} deep. Flatten it.")


class JournalRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    app_id: str | None = None
    page_size: int = 100
    page_token: str | None = None

    def __post_init__(self) -> None:
        _check_range("page_size", self.page_size, 1, 1000)
        token = self.page_token
        if token and not (token.isascii() and token.isdigit() and len(token) < 19):
            raise NspError(Code.INVALID_REQUEST, "`page_token` must be the `next_page_token` of an earlier page.")
