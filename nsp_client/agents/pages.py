"""One part of a state, a page at a time."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from nsp_client import tree
from nsp_client.agents.reply import DATA_BYTES, KEY_BYTES, Reply, listing
from nsp_client.agents.sketch import (
    clip,
    fitting_start,
    is_container,
    is_list,
    members,
    quote,
    sketch,
    true_size,
)
from nsp_client.errors import NSPNotFoundError
from nsp_client.state import SubstrateState

LEAST_MEMBER_BYTES = 500


def part(state: SubstrateState, prefix: str, page: int) -> Reply:
    """A page of what lies under the prefix. `state` holds just the keys that start with it."""
    root = tree.grow(state.objects, state.truncated)
    segments = tree.split(prefix)
    try:
        node = tree.find(root, segments)
    except KeyError:
        # The prefix ends part of the way through a name.
        node, segments = tree.find(root, segments[:-1]), segments[:-1]
    key = tree.join(segments)
    if isinstance(node, str):
        return _text(key, node, page)
    if not (is_container(node) and node):
        return Reply("", [f"{clip(key, KEY_BYTES)} = {sketch(node, DATA_BYTES)}"])
    room = min(max(DATA_BYTES // len(node), LEAST_MEMBER_BYTES), DATA_BYTES - KEY_BYTES - 10)
    lines = (f"{clip(tree.child(key, name), KEY_BYTES)} = {sketch(item, room)}" for name, item in members(node))
    beyond = "Those past the last page are reached by their own prefix." if true_size(node) > len(node) else ""
    return listing("item" if is_list(node) else "key", true_size(node), lines, page, beyond)


def _text(key: str, text: str, page: int) -> Reply:
    label = f"{clip(key, KEY_BYTES)} = "
    room = DATA_BYTES - KEY_BYTES - 10

    def pieces() -> Iterator[tuple[int, str]]:
        start = 0
        while start < len(text) or not start:
            piece = fitting_start(text[start : start + room], room)
            yield start, piece
            start += len(piece) or 1

    start, piece = next(islice(pieces(), page - 1, None), (len(text), ""))
    end, total = start + len(piece), true_size(text)
    if len(piece) == total:
        return Reply("", [label + quote(piece)])
    more = f"For more, pass page={page + 1}." if end < len(text) else ""
    return Reply(f"Characters {start} to {end} of {total}.", [label + quote(piece)], more)


def no_such_key(state: SubstrateState, prefix: str) -> NSPNotFoundError:
    node, reached = tree.grow(state.objects), ""
    for segment in tree.split(prefix):
        if not isinstance(node.get(segment), tree.Branch):
            break
        node, reached = node[segment], tree.child(reached, segment)
    names = [tree.child(reached, name) for name in islice(node, 1000)]
    nearest = ", ".join(get_close_matches(prefix[:200], names, n=3, cutoff=0))
    hint = f" Nearest: {nearest}." if nearest else ""
    return NSPNotFoundError(f"No key starts with `{prefix}`.{hint}", "key_not_found")
