import json
import logging
import sys

import pytest

from nsp_server.logs import _Formatter


def line(message, *, as_json, exc_info=None, **fields):
    record = logging.makeLogRecord({"msg": message, "levelname": "ERROR", "exc_info": exc_info, **fields})
    return _Formatter(as_json).format(record)


@pytest.mark.parametrize("as_json", [True, False])
def test_an_apps_text_cannot_forge_a_line_or_steer_the_terminal(as_json):
    assert line("lost \x1b[2J", as_json=as_json, reason="gone\ninfo attached \x1b[2J\x9b\u2028").isprintable()


@pytest.mark.parametrize("as_json", [True, False])
def test_no_secret_and_no_exceptions_text_is_logged(as_json):
    held = "sesame"
    try:
        raise ValueError(held)
    except ValueError as error:
        message = f"Task exception was never retrieved\nfuture: <Task exception={error!r}>"
        shown = line(message, as_json=as_json, exc_info=sys.exc_info(), urls=[f"https://ann:{held}@mail"])
    assert held not in shown
    assert "ValueError" in shown


def test_a_json_line_has_the_fields_by_name():
    shown = json.loads(line("attached", as_json=True, pid=7, app_id="v8-1"))
    assert shown | {"time": ""} == {"time": "", "level": "error", "event": "attached", "pid": 7, "app_id": "v8-1"}
