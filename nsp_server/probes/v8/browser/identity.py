"""Which app a page's URL belongs to."""

import hashlib
from urllib.parse import unquote, urlsplit

# The browser's own pages and its extensions hold passwords and powers over every site. They are never apps.
_INTERNAL = ("about", "chrome", "devtools", "edge", "brave", "opera", "vivaldi", "extension", "view-source")


def identity_of(url: str) -> str:
    """The origin, or a file's path. Empty for a page that is no app."""
    try:
        parts = urlsplit(url.removeprefix("blob:"))
    except ValueError:
        return ""
    if not parts.scheme or parts.scheme.startswith(_INTERNAL):
        return ""
    if parts.scheme == "file":
        return (f"//{parts.netloc}" if parts.netloc else "") + unquote(parts.path)
    if not parts.netloc:
        return f"{parts.scheme}:{hashlib.sha256(url.partition('#')[0].encode()).hexdigest()[:16]}"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
