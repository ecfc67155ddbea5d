"""What the names on the way to a value say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from nsp_server.model.keys import Segment
from nsp_server.redaction import vocabulary as words
from nsp_server.redaction.secrecy import Secrecy

MAX_NAME_LENGTH = 100
# Every name that can be a secret's holds one of these.
HINTS = tuple(
    """pass pw psw secret token key cookie auth cred card ccn cc_ cvv cvc ssn secur pin otp jwt sess sid mnem seed
    _pat bearer code csrf xsrf salt pepper psk sig hmac licen kennwort senha contrase community tkn""".split()  # noqa: SIM905
)

_HINT = re.compile("|".join(HINTS))
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Also as the end of a longer word, as in PGPASSWORD.
_PASSWORD = re.compile(
    r"(?:pass(?:word|wd|wort|phrase|code)|pwd|pswd|^pw|kennwort|^senha|contrasena|requirepass|pincode"
    r"|^(?:cvv|cvc|ssn)|(?:card|cc)(?:number|num|no)|creditcard)s?$"
)
_TEXT = re.compile(
    r"(?:secret|credential|^cred|^authorization|^jwt|^mnemonic|^psk|^bearer|^[cx]srf|sess(?:ion)?id|masterauth)s?$"
)
_RUN_TOGETHER = re.compile(r"(.*?)(token|key|pass|pin|code|auth|cookie|salt)(s?)")
_PAIRS = {
    **dict.fromkeys(
        ("pass word", "pass phrase", "pass code", "card number", "card num", "cc number", "cc num", "security number"),
        Secrecy.ALL,
    ),
    **dict.fromkeys(
        ("session id", "sess id", "seed phrase", "recovery phrase", "code verifier", "security answer", "basic auth"),
        Secrecy.TEXT,
    ),
    **dict.fromkeys(("credit card", "secret id", "license cert"), Secrecy.MIXED),
    **dict.fromkeys(
        (
            "seed words",
            "wallet seed",
            "snmp community",
            "de passe",
            "connect sid",
            "digest auth",
            "proxy auth",
            "http auth",
        ),
        Secrecy.TEXT,
    ),
    **dict.fromkeys(("otp seed", "totp seed", "hotp seed", "mfa seed", "fa seed", "factor seed"), Secrecy.TEXT),
    "card no": Secrecy.PIN,
    "account sid": Secrecy.NONE,
}
_VAGUE = {
    **dict.fromkeys(("salt", "pepper", "pat"), Secrecy.MIXED),
    **dict.fromkeys(("sid", "session", "sig", "signature", "hmac", "seed", "license", "licence"), Secrecy.RANDOM),
}


class _Meaning(NamedTuple):
    # Of the value under this name, and of those further down.
    own: Secrecy = Secrecy.NONE
    below: Secrecy = Secrecy.NONE
    # The names one level down are data, such as user names, and say nothing.
    is_table: bool = False


_NOTHING = _Meaning()


class Place(Struct, frozen=True, gc=False):
    """Where a value is."""

    # The last name on the way. A list's items have the list's.
    name: str = ""
    secrecy: Secrecy = Secrecy.NONE
    below: Secrecy = Secrecy.NONE
    is_table: bool = False
    is_item: bool = False
    # Inside a table of captions or error messages.
    is_wording: bool = False

    def child(self, segment: Segment) -> "Place":
        if isinstance(segment, int):
            # A list of numbers under a secret's name is its bytes, unless it is a language model's tokens.
            last = last_word(self.name) if self.secrecy >= Secrecy.WORD else ""
            is_bytes = last == "token" or (self.secrecy >= Secrecy.TEXT and last != "tokens")
            return Place(self.name, Secrecy.ALL if is_bytes else self.secrecy, self.below, is_item=True)
        own, below, is_table = _meaning(segment, "" if self.is_item else self.name)
        if self.is_wording and own > Secrecy.MIXED:
            own, below, is_table = Secrecy.MIXED, min(below, Secrecy.MIXED), False
        if self.secrecy or self.below:
            last = last_word(segment)
            if last in words.FORMS or self.is_table:
                own, below = max(own, self.secrecy), max(below, self.below)
            elif not _describes(last):
                own, below = max(own, self.below), max(below, self.below)
        elif self.is_item and segment.lower() == "key":
            own = Secrecy.NONE
        is_wording = segment.lower() in words.WORDING or (self.is_wording and not segment[-1:].isdigit())
        return Place(segment, own, below, is_table, False, is_wording)


def secrecy_of(name: str) -> Secrecy:
    return _secrecy_of(name[-MAX_NAME_LENGTH:])


@lru_cache(maxsize=8192)
def _secrecy_of(name: str) -> Secrecy:
    return _meaning(name, "").own


def is_descriptor(name: str) -> bool:
    return _describes(last_word(name))


def _describes(word: str) -> bool:
    return word in words.DESCRIPTORS or word.removesuffix("s") in words.DESCRIPTORS


@lru_cache(maxsize=8192)
def last_word(name: str) -> str:
    found = _WORDS.findall(name[-MAX_NAME_LENGTH:])
    return found[-1].lower() if found else ""


def _meaning(name: str, parent: str) -> _Meaning:
    name = name[-MAX_NAME_LENGTH:]
    if not _HINT.search(name.lower()) and name.lower() not in ("id", "number"):
        return _NOTHING
    return _parsed(name, last_word(parent[-MAX_NAME_LENGTH:]))


@lru_cache(maxsize=8192)
def _parsed(name: str, outer: str) -> _Meaning:
    """The last word that can name a secret decides, along with the word before it and those after it."""
    found = [word.lower().replace("tkn", "token") for word in _WORDS.findall(name.replace("ñ", "n"))]
    for at in reversed(range(len(found))):
        before = "onetime" if found[max(at - 2, 0) : at] == ["one", "time"] else found[at - 1] if at else ""
        meaning = _term(found[at], before, outer)
        if meaning is None:
            continue
        if not words.PREDICATES.isdisjoint(found[:at]):
            return _Meaning(min(meaning.own, Secrecy.MIXED))
        after = found[at + 1 :]
        said = after[: next((n for n, word in enumerate(after) if word in words.PREPOSITIONS), len(after))]
        rest = [word for word in said if word not in words.FORMS and word not in words.CONTAINERS and len(word) > 2]
        is_owned = meaning.own == Secrecy.ALL and said in (["user"], ["email"])
        if not is_owned and any(_describes(word) and word not in words.OWNERS for word in said):
            return _NOTHING
        # Before anything but a form, `auth` only says which part of an app a setting is for.
        if found[at] == "auth" and (rest or "to" in after):
            return _Meaning(Secrecy.RANDOM)
        if not words.CONTAINERS.isdisjoint(after) and not rest:
            least = Secrecy.WORD if found[at] == "tokens" and after[-1] in words.HOLDERS else Secrecy.NONE
            return _Meaning(max(meaning.own, least), meaning.below, is_table=True)
        if not rest:
            return meaning
        # `DB_PASSWORD_BILLING` is a password. `Secret Garden` is a title, and `passRate` a figure.
        is_sure = meaning.own >= Secrecy.TEXT and " " not in name and found[at] not in ("pass", "cookie")
        own = meaning.own if is_sure or ("_" in name and at) else min(meaning.own, Secrecy.MIXED)
        return _Meaning(min(own, Secrecy.WORD), min(meaning.below, Secrecy.MIXED))
    return _NOTHING


def _term(word: str, before: str, outer: str) -> _Meaning | None:
    """`outer` is the last word of the enclosing name, which stands in where no word comes before."""
    kind = before or outer
    if (level := _PAIRS.get(f"{kind} {word}")) is not None:
        # `card.number` may be a playing card's, and `boardingPass.code` a booking's.
        level = min(level, Secrecy.PIN) if level == Secrecy.ALL and not before else level
        level = Secrecy.NONE if (kind, before) == ("pass", "") else level
        return _Meaning(level, min(level, Secrecy.MIXED))
    if _PASSWORD.search(word):
        return _Meaning(Secrecy.ALL, Secrecy.TEXT, word == "passwords")
    if _TEXT.search(word):
        return _Meaning(Secrecy.TEXT, Secrecy.MIXED if word in ("authorization", "jwt", "csrf") else Secrecy.TEXT)
    if word in ("otp", "totp", "hotp"):
        return _Meaning(Secrecy.ALL, Secrecy.MIXED)
    if word in _VAGUE:
        return _Meaning(_VAGUE[word])
    if (joined := _RUN_TOGETHER.fullmatch(word)) is None:
        return None
    if joined[1]:
        # `apikey` and `csrfmiddlewaretoken`, but not `monkey` or `compass`.
        if joined[2] != "token" and joined[1] not in (words.CODE_KINDS if joined[2] == "code" else words.SECRET_KINDS):
            return None
        before = kind = joined[1]
    return _ambiguous(joined[2], before, kind, is_plural=bool(joined[3]))


def _ambiguous(word: str, before: str, kind: str, *, is_plural: bool) -> _Meaning | None:
    """For the words that have an everyday sense too."""
    if word == "code":
        return _Meaning(Secrecy.ALL, Secrecy.MIXED) if kind in words.CODE_KINDS else None
    if word == "cookie":
        return _Meaning(Secrecy.TEXT, Secrecy.MIXED)
    if word == "auth":
        return _Meaning(Secrecy.WORD if before and before not in words.SECRET_KINDS else Secrecy.TEXT)
    if word == "salt":
        return _Meaning(Secrecy.MIXED)
    if before in words.PLAIN_KINDS:
        return _NOTHING
    if word == "pin":
        return _Meaning(Secrecy.PIN)
    # `user.key` and `app.key` are as often a row's key, so only a word in the name itself leaves no doubt.
    is_sure = before in words.SECRET_KINDS or (not before and kind in words.SECRET_KINDS and kind not in words.ENTITIES)
    if word == "pass":
        # `ES_PASS`, but not `shadowPass`.
        return _Meaning(
            Secrecy.TEXT if is_sure or before.endswith("auth") or (len(before) < 4 and not is_plural) else Secrecy.MIXED
        )
    if is_sure and not (word == "key" and kind in words.NOT_BEFORE_KEY):
        return _Meaning(Secrecy.TEXT, Secrecy.WORD if is_plural else Secrecy.MIXED)
    if word == "token":
        return _Meaning(Secrecy.MIXED if is_plural else Secrecy.WORD, Secrecy.MIXED)
    if before:
        return _Meaning(Secrecy.MIXED, Secrecy.RANDOM if is_plural else Secrecy.NONE)
    return (
        _NOTHING
        if kind in words.PLAIN_KINDS and kind not in words.SETTINGS
        else _Meaning(Secrecy.RANDOM, Secrecy.RANDOM)
    )
