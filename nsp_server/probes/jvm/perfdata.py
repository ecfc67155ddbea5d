"""The counters that HotSpot keeps in a shared file, which tell about a JVM without touching it."""

import struct
from pathlib import Path

_MAGIC = b"\xca\xfe\xc0\xc0"
_MAX_BYTES = 2 * 1024 * 1024


def parse(data: bytes) -> dict[str, int | str]:
    """Empty for a file that is malformed or still being set up."""
    if len(data) < 32 or data[:4] != _MAGIC:
        return {}
    order = "<" if data[4] else ">"
    offset, count = struct.unpack_from(f"{order}II", data, 24)
    counters: dict[str, int | str] = {}
    try:
        for _ in range(count):
            size, name_at, length, value_at = struct.unpack_from(f"{order}III4xI", data, offset)
            if size == 0:
                break
            entry = data[offset : offset + size]
            value = _text(entry[value_at:]) if length else struct.unpack_from(f"{order}q", entry, value_at)[0]
            counters[_text(entry[name_at:])] = value
            offset += size
    except struct.error:
        return {}
    return counters


def read(path: Path) -> dict[str, int | str]:
    try:
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            return parse(file.read(_MAX_BYTES))
    except OSError:
        return {}


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")
