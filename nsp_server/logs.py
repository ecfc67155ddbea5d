"""The daemon's log, as lines of `name=value` or as JSON."""

import json
import logging
import traceback
from datetime import UTC, datetime

from nsp_server.config import Config
from nsp_server.redaction.text import scrub

_STANDARD = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


def _shown(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else scrub(str(value))


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        # asyncio's further lines describe a task, with its result or its exception's text.
        event = scrub(record.getMessage().partition("\n")[0])
        fields = {name: _shown(value) for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and record.exc_info[0]:
            # Where and of what type, but not the exception's text, which may quote an app's data.
            fields |= {
                "exception": record.exc_info[0].__name__,
                "trace": "".join(traceback.format_tb(record.exc_info[2])),
            }
        if self._as_json:
            return json.dumps({"time": moment, "level": record.levelname.lower(), "event": event, **fields})
        # JSON's escapes keep an app's text from forging a line or steering the terminal.
        pairs = (f"{name}={json.dumps(value)}" for name, value in fields.items())
        return " ".join((moment, record.levelname.lower(), json.dumps(event)[1:-1], *pairs))


def configure(config: Config) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(config.log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("nsp_server").setLevel(config.log_level.upper())
