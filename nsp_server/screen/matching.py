"""How well text on a screen matches text that was asked for. Both are folded."""

from enum import IntEnum


class Fit(IntEnum):
    NONE = 0
    PART_OF_WORD = 1
    WORDS = 2
    WHOLE = 3


def fit(wanted: str, text: str) -> Fit:
    if wanted == text:
        return Fit.WHOLE
    best, start = Fit.NONE, text.find(wanted) if wanted else -1
    while start >= 0:
        end = start + len(wanted)
        joints = [text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text)]
        if not any(map(_is_inside_word, joints)):
            return Fit.WORDS
        # `Invoice 7` is no part of `Invoice 70`.
        if not any(joint.isdigit() for joint in joints):
            best = Fit.PART_OF_WORD
        start = text.find(wanted, start + 1)
    return best


def _is_inside_word(joint: str) -> bool:
    # From U+0E00 on come the scripts that put no spaces between words.
    return joint.isalnum() and max(joint) < "\u0e00"
