"""Tells a GraphQL query from a mutation, as both are sent by POST."""

import re

import msgspec

_QUERY = re.compile(r"(?>(?:\s|#.*)*)(?:query\b|fragment\s|\{\s*\w)")
_MUTATION = re.compile(r"\bmutation\b")


# A record that is being saved may have a `query` too, but has other fields beside it.
class _Operation(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    query: str
    variables: msgspec.Raw = msgspec.Raw()
    operation_name: str | None = None
    extensions: msgspec.Raw = msgspec.Raw()
    id: str | None = None


def is_graphql_query(body: str) -> bool:
    """One that goes by its hash alone cannot be told, and counts as a write."""
    try:
        sent = msgspec.json.decode(body, type=_Operation | list[_Operation])
    except (ValueError, RecursionError):
        return False
    texts = [each.query for each in (sent if isinstance(sent, list) else [sent])]
    return bool(texts) and all(_QUERY.match(text) and not _MUTATION.search(text) for text in texts)
