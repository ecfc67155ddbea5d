"""How much a name says about a value, and whether a value is hidden on that evidence."""

import re
from enum import IntEnum

from nsp_server.model.values import Value


class Secrecy(IntEnum):
    """Each level hides what those before it do. The vaguer the name, the more the value must look like a secret."""

    NONE = 0
    # Long generated text, under a name such as `key`.
    RANDOM = 1
    # Also any text that is no word, slug, path or address, under a name such as `tokens[0]` or `acmeKey`.
    MIXED = 2
    # Also 4 or more digits: `pin: 4821`, but not `pin: 13`.
    PIN = 3
    # Also a word, but no sentence, address or quantity: `DB_PASSWORD_BILLING`, or `passwordMismatch`.
    WORD = 4
    # All text: `apiKey`. `max_tokens: 4096` is a count.
    TEXT = 5
    # Text and numbers: `password`.
    ALL = 6


MIN_RANDOM_LENGTH = 24

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PART = re.compile(r"[A-Za-z0-9]++")
_WORD = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++|[0-9]++|[A-Z]+")
_UNPRONOUNCEABLE = re.compile(r"[bcdfgjklmnpqrvwxz]{5}", re.IGNORECASE)
_WORD_WITH_DIGITS = re.compile(r"[A-Za-z]{4}[0-9]|[0-9][A-Za-z]{4}|[A-Za-z][0-9]++[A-Za-z]++[0-9]")
_SIGN = re.compile(r"[!@#$%^&*+=?~]")
_SPACE = re.compile(r"\s")
# Says where a secret is kept, and is none itself.
_REFERENCE = re.compile(
    r"""\$\{\{?\ ?[\w.]++\ ?\}?\} | \{\{\ ?[\w.]++\ ?\}\} | \$[A-Z]++_[A-Z_]++ | %\([\w.]++\)s
      | (?:/(?:etc|home|usr|var|opt|tmp|run|root|srv|mnt|work|app|data|Users)(?![^/])|\.\.?/|~/|[A-Z]:\\
          |file:|classpath:) [\w./\\ -]*+
      | [\w./-]*\.(?:pem|key|crt|cer|p8|p12|pfx|jks|json|txt)""",
    re.VERBOSE,
)
_ORDINARY = re.compile(
    r"""\#[0-9a-fA-F]{3,8} | [\w.+-]++@(?>(?:[a-z0-9-]++\.)+)[a-z]{2,}+ | [a-z]++://.* | /[a-z][a-z0-9/._-]*+
      | [\d.,:TZ+%-]{1,32}+[a-z]{0,4} | [a-z-]++\(.*\) | 0x[0-9a-fA-F]{40} | [$@\#][A-Za-z_.-]++
      | (?>(?:[\w-]++/)+)[\w-]++(?:\.[a-z][a-z0-9]{1,3}+){1,2}
      | [a-z]{2,20}+(?>(?:\.[a-z_]{2,20}+(?>(?:[A-Z][a-z]{2,12}+)*))+)\d?""",
    re.VERBOSE,
)
# A sentence, a ticker, an address, a quantity or a class's name.
_SAYING = re.compile(
    r"""[A-Z][a-z]*+(?:\ [A-Za-z',-]{1,16}+[.!?]?$|\ \S++\ .*+) | [A-Z]{2,5} | [a-z]++://.* | /[a-z][a-z0-9/._-]*+
      | [\w.+-]++@[\w-]++\.[\w.]++ | \d{1,4}[a-z%]{1,4} | \d++[.:-][\d./:TZ-]++ | (?:[a-z]++\.){2,}\w++""",
    re.VERBOSE,
)
_ALGORITHM = re.compile(r"argon2(?:id)?|[bs]crypt|pbkdf2\w{0,8}|sha-?(?:1|256|512)|md5", re.IGNORECASE)
# Switches, the names of ways to sign in, and a lexer's tokens.
_SETTINGS = frozenset(
    """true false null none nil undefined yes no on off auto enabled disabled required optional include omit same-origin
    basic bearer digest oauth oauth2 oidc ldap saml jwt plain login anonymous need want requested lax strict
    if else for while return function class const def import identifier keyword number string operator eof""".split()  # noqa: SIM905
)
_PIN = re.compile(r"[0-9]{4,19}|[0-9]{3,4}(?:[ -][0-9]{1,6}){1,4}")


def is_hidden(value: Value, secrecy: Secrecy) -> bool:
    """Null, booleans and empty values only say whether a secret is set, so they stay."""
    if type(value) is not str:
        if type(value) not in (int, float) or not value:
            return False
        return secrecy == Secrecy.ALL or (secrecy == Secrecy.PIN and bool(_PIN.fullmatch(str(value))))
    if not (secrecy and value) or (len(value) < 256 and (_REFERENCE.fullmatch(value) or _ALGORITHM.fullmatch(value))):
        return False
    if secrecy == Secrecy.WORD and len(value) < 256 and _SAYING.fullmatch(value):
        return False
    if secrecy >= Secrecy.WORD:
        return secrecy == Secrecy.ALL or len(value) > 12 or not (value.lower() in _SETTINGS or _is_count(value))
    if secrecy == Secrecy.RANDOM:
        return len(value) >= MIN_RANDOM_LENGTH and not _UUID.search(value, 0, 256) and is_generated(value)
    return is_mixed(value) or (secrecy == Secrecy.PIN and bool(_PIN.fullmatch(value)))


def is_generated(text: str) -> bool:
    """Whether it is unbroken, with a stretch that no person would make up."""
    text = text[:256]
    if _SPACE.search(text) or _ORDINARY.fullmatch(text):
        return False
    parts = _PART.findall(text)
    generated = sum(len(part) for part in parts if _is_generated_part(part))
    return bool(_UUID.search(text)) or (generated >= 12 and 2 * generated >= sum(map(len, parts)))


def is_mixed(text: str) -> bool:
    """Whether it looks like a key or a person's password, as `hunter2` does and `ORD-1001` does not."""
    text = text[:256]
    if len(text) < 6 or _SPACE.search(text) or _ORDINARY.fullmatch(text) or not _PART.search(text):
        return False
    return bool(_SIGN.search(text) or _WORD_WITH_DIGITS.search(text) or _UUID.search(text)) or any(
        map(_is_generated_part, _PART.findall(text))
    )


def _is_count(text: str) -> bool:
    return len(text) < 4 and text.isdigit()


def _is_generated_part(part: str) -> bool:
    """Words are long runs of one kind of character; generated text changes kind every few."""
    if len(part) < 6:
        return False
    runs = _WORD.findall(part)
    if len(runs) >= 4 and len(part) < 3.6 * len(runs):
        return True
    return len(part) >= 12 and any(len(run) > 18 or _UNPRONOUNCEABLE.search(run) for run in runs)
