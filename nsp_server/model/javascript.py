"""Parses JavaScript: the conditions that callers write, and the source of an app's functions."""

from functools import cache, lru_cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

_VARIABLES = "[(identifier) (shorthand_property_identifier)] @found"


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


@cache
def query(source: str) -> Query:
    return Query(_language(), source)


def parse(source: str) -> Node:
    """What does not parse becomes an error node, and the rest stands."""
    return Parser(_language()).parse(source.encode(errors="replace")).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def find(pattern: str, root: Node) -> list[Node]:
    """The nodes that the query captures as `@found`, in the order of the source."""
    return sorted(QueryCursor(query(pattern)).captures(root).get("found", []), key=lambda node: node.start_byte)


def find_in_expression(pattern: str, expression: str) -> list[str]:
    return [*map(text_of, find(pattern, parse(f"({expression}\n)")))]


def _members(variable: str) -> str:
    return f'(member_expression object: (identifier) @of (#eq? @of "{variable}") property: (_) @found)'


def members_of(variable: str, expression: str) -> list[str]:
    """The names that follow `variable.`"""
    return find_in_expression(_members(variable), expression)


@lru_cache(512)
def variables_in(expression: str) -> frozenset[str]:
    """A word in a string, a comment or after a dot is none."""
    return frozenset(find_in_expression(_VARIABLES, expression))


def with_root_renamed(expression: str, old: str, new: str) -> str:
    """Also where it stands after `before.`."""
    source = f"({expression}\n)".encode(errors="replace")
    for node in reversed(find(f"(identifier) @found {_members('before')}", parse(source.decode()))):
        if text_of(node) == old:
            source = source[: node.start_byte] + new.encode() + source[node.end_byte :]
    return source.decode()[1:-2]
