"""Writes into a call's result where it was cut, so that no part can pass for the whole."""

from contextlib import suppress
from copy import deepcopy

from nsp_server.model import keys
from nsp_server.model.capture import Cut
from nsp_server.model.values import Value
from nsp_server.probes.interface import Returned

_UNITS = {"list": "items", "map": "entries", "string": "characters"}


def with_cuts_shown(returned: Returned) -> Value:
    if not returned.cuts:
        return returned.value
    top = {"$result": deepcopy(returned.value)}
    for cut in returned.cuts:
        # The app wrote the path.
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            *steps, last = keys.split(cut.path)
            holder: Value = top
            for step in steps:
                holder = holder[step]
            holder[last] = _shown(holder.get(last) if isinstance(holder, dict) else holder[last], cut)
    return top["$result"]


def _shown(part: Value, cut: Cut) -> Value:
    note = f"[cut: {cut.size:,} {_UNITS[cut.kind]} in all]" if cut.kind in _UNITS else "[unreadable]"
    if not part:
        return note
    return [*part, note] if isinstance(part, list) else part | {"…": note} if isinstance(part, dict) else part + note
