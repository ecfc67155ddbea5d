"""States made from plain data, with keys written by the daemon's own code."""

from datetime import UTC, datetime

from nsp_client import AppContext, ProbeMetadata, SubstrateState
from nsp_server.model import keys


def flatten(value, key):
    if not (value and isinstance(value, dict | list)):
        return {key: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for name, item in members for k, v in flatten(item, keys.child(key, name)).items()}


def state_of(roots, cuts=(), prefix="", actions=None, name="Mail"):
    objects = {k: v for root, value in roots.items() for k, v in flatten(value, root).items() if k.startswith(prefix)}
    context, metadata = AppContext(None, None, None, None, None), ProbeMetadata(0, 0, 0, 0, 0, False, "")
    moment = datetime(2027, 1, 1, tzinfo=UTC)
    return SubstrateState(
        "", "v8-0", name, 1, "v8", "1.0.0", moment, 1.0, context, objects, actions or {}, metadata, list(cuts), 1, ""
    )


def inbox(rows):
    emails = [
        {"id": f"m{n}", "from": [{"address": f"user{n}@example.com"}], "subject": f"Subject {n}", "is_read": n % 2 == 0}
        for n in range(rows)
    ]
    return {"inbox": {"emails": emails, "unread_count": rows // 2}, "prefs": {"font.size": 12}}
