"""Recognises secrets, by the name that they are kept under and by their shape."""

import re
from enum import IntEnum
from functools import lru_cache

from nsp_server.model.values import Value

REDACTED = "[redacted]"


class Secrecy(IntEnum):
    NONE = 0
    # `max_tokens: 4096` is ordinary, but text under such a name is not.
    TEXT = 1
    TEXT_AND_NUMBERS = 2


_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HINT = re.compile(r"pass|pwd|secret|token|key|cookie|auth|cred|card|cc|cv|ssn|pin|otp|jwt|sess|sid|mnem|seed|bearer")
# Words that say how a secret is held, or which copy it is, and leave it a secret.
_FORMS = frozenset(
    "value val hash hashed string str text raw plain confirm confirmation again repeat input field base b hex pem "  # noqa: SIM905
    "header data bytes chars buf buffer jar".split()
)
_WITH_NUMBERS = re.compile(
    r"(pass(word|wd|phrase|code)s?|pincode|cvv|cvc|(card|cc)(number|num|no)|creditcard|securitycode|requirepass)$"
)
_WITH_NUMBERS_WORDS = frozenset({"pwd", "pin", "otp", "ssn"})
_TEXT = re.compile(
    r"(secret|token|cookie|credential|authorization|jwt|sess(ion)?id|mnemonic|seedphrase|masterauth|recoverycode"
    r"|(api|app|private|priv|secret|access|signing|encryption|session|master|license|auth|client|ssh|stream)key)s?$"
)
_TEXT_WORDS = frozenset({"pass", "bearer", "creds"})


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    """The last word decides, so `access_token` is a secret and `token_count` is not."""
    if not _HINT.search(name.lower()):
        return Secrecy.NONE
    words = [word.lower() for word in _WORDS.findall(name[-80:])]
    while len(words) > 1 and words[-1] in _FORMS:
        words.pop()
    joined, last = "".join(words), words[-1] if words else ""
    if _WITH_NUMBERS.search(joined) or last in _WITH_NUMBERS_WORDS:
        return Secrecy.TEXT_AND_NUMBERS
    return Secrecy.TEXT if _TEXT.search(joined) or last in _TEXT_WORDS else Secrecy.NONE


def is_hidden(value: Value, secrecy: Secrecy) -> bool:
    """Null, booleans and empty values only say whether a secret is set, so they stay."""
    if type(value) is str:
        return bool(secrecy and value)
    return secrecy == Secrecy.TEXT_AND_NUMBERS and type(value) in (int, float) and value != 0


# Each pattern starts at a boundary and never backtracks, so that time stays linear in hostile text. Each also matches
# a secret that was cut short.
_MAY_HOLD_TOKEN = re.compile(r"eyJ|-----BEGIN|earer |k_|gh[pousr]_|github_pat_|xox|sk-|AKIA|AIza|glpat-")
_MAY_HOLD_SECRET = re.compile(rf"[=:]|{_MAY_HOLD_TOKEN.pattern}|^[3-6]\d{{3}}|[ -]\d{{4}}[ -]\d{{4}}")
_WHOLE = re.compile(
    r"""(?<![\w-])eyJ[\w-]{6,}+(?>(?:\.[\w-]*+){1,4})
      | -----BEGIN\ (?!PUBLIC|CERTIFICATE)[A-Z0-9 ]{1,40}+-----
        (?>(?:[^-]++|-(?!----END))*)(?:-----END[A-Z0-9 ]{1,40}+-----)?
      | (?<![\w-])(?:[sr]k_(?:live|test|nsp)_|sk-(?=[\w-]{0,40}\d)|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza)
        [\w-]{16,}+
      | \bAKIA[A-Z0-9]{16}\b
      | (?<=[Bb]earer\ )[\w.~+/=-]{12,}+""",
    re.VERBOSE,
)
_URL_USER = re.compile(r"(?<=://)([^\s/:@?#]*+:)?[^\s/?#@]++(?>(?:@[^\s/?#@]++(?=@))*)(?=@)")
_ASSIGNED = re.compile(
    r"""((?<=")[\w.$ -]{2,60}+(?=") | (?<![\w.%-])[\w.%-]{2,60}+)
        (?:(=)(?!=) | \\?["']?+\ ?[=:](?![=:/])\ ?)""",
    re.VERBOSE,
)
_ASSIGNED_VALUE = re.compile(r"""\\?"((?>(?:[^"\\]++|\\.)*))|'([^']*+)|([^\s&#;"'<>]*+)""")
# All that follows one of these on its line is secret.
_HEADER = re.compile(r"(?i:(?<=authorization: )(?=\w++ \S{8})|(?<=cookie: )(?=[^\s=]{1,80}+=))[^\r\n\"']++")
_NO_WORD = re.compile(r"(?=.{0,80}?[0-9@$%^*+]).{4}")
# In a URL these names hold a secret only when the value is long enough to be one.
_URL_NAMES = frozenset({"key", "code", "sig", "signature", "auth", "session", "sid", "ticket", "x-amz-signature"})
_NAME_HINT = re.compile(f"{_HINT.pattern}|code|sig|ticket")
_COUNT = re.compile(r"\d{1,5}[,.)}\]]*")
_CARD = re.compile(r"(?:4\d{3}|5[1-5]\d\d|6011)(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}")
# Inside other text, only the grouping tells a card number from an id.
_GROUPED_CARD = re.compile(r"[3-6](?<![\w-].)\d{3}(?:[ -]\d{4}){3}(?![\w-])")


def scrub(text: str) -> str:
    """The text without the parts that look like secrets."""
    if len(text) < 6 or not _MAY_HOLD_SECRET.search(text):
        return text
    if _CARD.fullmatch(text) and _passes_luhn(text):
        return REDACTED
    if _MAY_HOLD_TOKEN.search(text):
        text = _WHOLE.sub(REDACTED, text)
    if "@" in text:
        text = _URL_USER.sub(_without_credentials, text)
    text = _GROUPED_CARD.sub(lambda card: REDACTED if _passes_luhn(card[0]) else card[0], text)
    if ("=" in text or ":" in text) and _NAME_HINT.search(text.lower()):
        text = _without_assigned_secrets(_HEADER.sub(REDACTED, text))
    return text


def _without_credentials(match: re.Match[str]) -> str:
    # A short name with no password, as in ssh://git@host, is no credential.
    return REDACTED if match[1] or len(match[0]) >= 16 else match[0]


def _without_assigned_secrets(text: str) -> str:
    """Covers URLs, connection strings, JSON, YAML, XML attributes and what a `toString` writes."""
    parts, position = [], 0
    for name in _ASSIGNED.finditer(text):
        secrecy, is_tight = secrecy_of(name[1]), bool(name[2])
        if name.start() < position or not (secrecy or (is_tight and name[1].lower() in _URL_NAMES)):
            continue
        found = _ASSIGNED_VALUE.match(text, name.end())
        assert found is not None and found.lastindex
        value, is_quoted = found[found.lastindex], found.lastindex < 3
        is_count = secrecy == Secrecy.TEXT and not is_quoted and _COUNT.fullmatch(value)
        # "Password: required" is prose.
        is_prose = not (is_tight or is_quoted or _NO_WORD.match(value))
        if len(value) >= (1 if secrecy else 16) and not (is_count or is_prose):
            parts += [text[position : found.start(found.lastindex)], REDACTED]
            position = found.end()
    return "".join(parts) + text[position:]


def _passes_luhn(text: str) -> bool:
    digits = [int(character) for character in reversed(text) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
