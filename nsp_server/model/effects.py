"""What an action set off beyond the app's memory: as a probe reports it, and as clients see it."""

import re

from msgspec import Struct, field

from nsp_server.model.values import Value

MAX_JSON_BYTES = 65_536
READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
NO_SERVER = re.compile(r"ERR_(?:CONNECTION_|EMPTY_RESPONSE|TIMED_OUT|INTERNET_DISCONNECTED|ADDRESS_UNREACHABLE)")


class Request(Struct, frozen=True, omit_defaults=True):
    method: str
    url: str
    # Neither is set while it is unanswered.
    status: int | None = None
    error: str | None = None
    # The response's body, if it is JSON of at most `MAX_JSON_BYTES`.
    json: Value = None


class Download(Struct, frozen=True):
    name: str
    path: str


class Effects(Struct, frozen=True):
    requests: list[Request] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    # Lines of the screen's text, and controls as `e17 button "Save"`.
    appeared: list[str] = field(default_factory=list)
    disappeared: list[str] = field(default_factory=list)
    navigated_to: str | None = None
    # App ids.
    opened: list[str] = field(default_factory=list)
    dialog: str | None = None
    downloads: list[Download] = field(default_factory=list)


class SeenRequest(Struct, frozen=True):
    """One that the action caused. Each leg of a redirect is one."""

    request: Request
    # The identity of the app in the frame that sent it.
    frame: str
    # Whether it went to the site of the tab's page, or of the frame that was operated. Ports do not count.
    is_own_site: bool
    # A POST that only asks, as a GraphQL query does.
    is_query: bool = False


class SeenError(Struct, frozen=True):
    message: str
    frame: str
    # It came out of a handler that the input or the call ran, and not out of a timer or the next page's scripts.
    is_from_handler: bool


class SeenSocket(Struct, frozen=True):
    url: str
    frame: str


class ActivityReport(Struct, frozen=True):
    """Not yet redacted, nor limited to what a key may see."""

    requests: list[SeenRequest] = field(default_factory=list)
    errors: list[SeenError] = field(default_factory=list)
    # The top frame's URL, if it has changed or been loaded again.
    navigated_to: str | None = None
    # The `window_id` of each tab that it opened, once that has begun to show its page.
    opened: list[str] = field(default_factory=list)
    # A WebSocket to the app's own site that is down. The action need not have caused that.
    lost_socket: SeenSocket | None = None
    # The text of a dialog that has opened and holds up the app's code.
    dialog: str | None = None
    downloads: list[Download] = field(default_factory=list)
