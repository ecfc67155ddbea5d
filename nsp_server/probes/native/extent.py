"""Whether a C pointer leads to one item or to many, which its type does not say."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from nsp_server.probes.native.shapes import Reader, Record, Target, UnreadableError, word_at

_MANY = re.compile(
    r"(?i)(.*_)?(data|arr|array|buf|buffer|table|list|vec|pool|begin|start|base)_?|.*(?<![su])s_?|.*[a-z](Array|List)"
)
_COUNT = r"(n|nr|num|number|count|cnt|len|length|size)"
# glibc puts a block's size just before it. Sizes are multiples of 16, and the low bits are flags.
_ALIGNMENT, _SMALLEST_BLOCK, _LARGEST_BLOCK = 16, 32, 1 << 40
_PREVIOUS_IN_USE, _IS_MAPPED = 1, 2


def suggests_many(name: str, numbers: Iterable[str] = ()) -> bool:
    """By the pointer's own name, or by one among the `numbers` beside it, as `db` has `dbnum`."""
    own = re.escape(name.strip("_"))
    counts = re.compile(rf"(?i)_?({_COUNT}_?{own}s?|{own}_?{_COUNT})_?")
    return bool(_MANY.fullmatch(name) or any(map(counts.fullmatch, numbers)))


def may_be_array(target: Target, reader: Reader, size_at: Callable[[int], int | None], *, is_suggested: bool) -> bool:
    """`size_at` gives the size of the variable that starts at an address."""
    item = target.shape.size
    if room := size_at(target.address) or _heap_block(target.address, item, reader):
        return 0 < 2 * item <= room
    # A pointer to a struct mostly means one, and one to a number or to a pointer mostly does not.
    return is_suggested or not isinstance(target.shape, Record)


def _heap_block(address: int, item: int, reader: Reader) -> int | None:
    """The room in the block that starts there, if it looks like one of glibc's."""
    with suppress(UnreadableError):
        # `new T[n]` puts the count before items that have a destructor.
        if address % _ALIGNMENT == 8 and 2 <= (count := word_at(reader, address - 8)) < _LARGEST_BLOCK:
            return count * item if count * item < (_heap_block(address - 8, item, reader) or 0) else None
        header = word_at(reader, address - 8)
        size = header & -_ALIGNMENT
        if address % _ALIGNMENT or header & 8 or not max(_SMALLEST_BLOCK, item + 8) <= size < _LARGEST_BLOCK:
            return None
        if size - 8 < 2 * item or header & _IS_MAPPED or word_at(reader, address - 8 + size) & _PREVIOUS_IN_USE:
            return size - 8
    return None
