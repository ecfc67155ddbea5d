"""The events that a US keyboard gives for a key."""

import string
import sys
from collections.abc import Iterable
from typing import NamedTuple

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.devtools import Json

_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_IS_MAC = sys.platform == "darwin"
SELECT_ALL = "Meta+a" if _IS_MAC else "Control+a"
# On a Mac these belong to the menu bar, which DevTools input does not reach.
_MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


class _Key(NamedTuple):
    key: str
    code: str
    number: int
    text: str = ""
    # What it gives with Shift.
    shifted: str = ""


def _layout() -> dict[str, _Key]:
    named = {
        "Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35,
        "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
        "ContextMenu": 93, **{f"F{number}": 111 + number for number in range(1, 13)},
    }  # fmt: skip
    marks = {
        "Semicolon": (";:", 186), "Equal": ("=+", 187), "Comma": (",<", 188), "Minus": ("-_", 189),
        "Period": (".>", 190), "Slash": ("/?", 191), "Backquote": ("`~", 192), "BracketLeft": ("[{", 219),
        "Backslash": ("\\|", 220), "BracketRight": ("]}", 221), "Quote": ("'\"", 222), "Space": ("  ", 32),
        **{f"Digit{digit}": (f"{digit}{mark}", 48 + digit) for digit, mark in enumerate(")!@#$%^&*(")},
        **{f"Key{letter}": (letter.lower() + letter, ord(letter)) for letter in string.ascii_uppercase},
    }  # fmt: skip
    keys = {name.lower(): _Key(name, name, number) for name, number in named.items()}
    keys |= {name.lower(): _Key(name, f"{name}Left", n) for name, n in zip(_BITS, (18, 17, 91, 16), strict=True)}
    keys["enter"] = _Key("Enter", "Enter", 13, "\r")
    for code, (pair, number) in marks.items():
        plain, shifted = pair[0], pair[1]
        keys[shifted] = _Key(shifted, code, number, shifted)
        keys[plain] = keys[code.lower()] = _Key(plain, code, number, plain, shifted)
    short = {"ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt", "esc": "escape", "return": "enter"}
    short |= {"del": "delete", **{side: f"arrow{side}" for side in ("left", "up", "right", "down")}}
    return keys | {name: keys[full] for name, full in short.items()}


_KEYS = _layout()


def bits(modifiers: Iterable[str]) -> int:
    return sum(_BITS[name] for name in set(modifiers))


def events(keys: str) -> list[Json]:
    """For a key after any modifiers, such as `Control+a`: each goes down in turn, and up in reverse."""
    *held, last = [*keys[:-2].split("+"), "+"] if keys.endswith("++") else [keys] if keys == "+" else keys.split("+")
    chord = [_find(name) for name in (*held, last)]
    if any(key.key not in _BITS for key in chord[:-1]):
        raise NspError(Code.INVALID_REQUEST, "Only Alt, Control, Meta and Shift can be held for another key.")
    downs, ups, modifiers = [], [], 0
    for key in chord:
        before, modifiers = modifiers, modifiers | _BITS.get(key.key, 0)
        if key.shifted and modifiers & _BITS["Shift"]:
            key = _KEYS[key.shifted]
        event = {"key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number}
        text = "" if modifiers & ~_BITS["Shift"] else key.text
        down = {**event, "type": "keyDown" if text else "rawKeyDown", "text": text, "modifiers": modifiers}
        if _IS_MAC and modifiers == _BITS["Meta"] and key.key in _MAC_COMMANDS:
            down["commands"] = [_MAC_COMMANDS[key.key]]
        downs.append(down)
        ups.append({**event, "type": "keyUp", "modifiers": before})
    return [*downs, *reversed(ups)]


def _find(name: str) -> _Key:
    if len(name) == 1 and name.isprintable():
        return _KEYS.get(name) or _Key(name, "", 0, name)
    if key := _KEYS.get(name.lower()):
        return key
    raise NspError(
        Code.INVALID_REQUEST,
        "`keys` must name one key, after any modifiers: `Enter`, `ArrowDown`, `a` or `Control+a`. "
        "To type text, use `screen.fill`.",
    )
