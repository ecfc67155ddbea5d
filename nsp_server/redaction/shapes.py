"""Secrets that can be told by their shape alone.

Each pattern starts at a boundary and never backtracks far, so that time stays linear in hostile text. Each also
matches a secret that was cut short.
"""

import base64
import re

from nsp_server.model.secrets import REDACTED
from nsp_server.redaction.hinted import Hinted
from nsp_server.redaction.secrecy import is_generated, is_mixed

# Issuers' prefixes that nothing else begins with...
_SURE_PREFIXES = """sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sk_nsp_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_
    github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- glagent- glsa_ xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr-
    xoxs- xapp-1- AIza GOCSPX- ya29. sk-ant- sk-proj- sk-svcacct- pypi-AgE dckr_pat_ dckr_oat_ dop_v1_ doo_v1_ dor_v1_
    shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- xkeysib- sntrys_ sntryu_ lin_api_ pscale_tkn_ pscale_pw_ sb_secret_
    tskey- AGE-SECRET-KEY- PMAK- SWMTKN- CCIPAT_ ops_eyJ lsv2_pt_ lsv2_sk_ HRKU- ATATT3 sha256~""".split()  # noqa: SIM905
# ...and those that count only before generated text.
_SHORT_PREFIXES = """sk- sk_ hf_ npm_ glc_ gsk_ xai- pplx- r8_ sbp_ ntn_ secret_ pnu_ pul- rubygems_ CLOJARS_ SG. hvs.
    hvb. dp.pt. dp.st. dt0c01. dapi AKCp NRAK- nfp_ figd_ rnd_ pcsk_ key- EAAA EAAC EAAM""".split()  # noqa: SIM905

_SURE_HINTS = (
    *_SURE_PREFIXES,
    *("-----BEGIN", "AKIA", "ASIA", "hooks.slack", "api/webhooks/", "webhookb2", ":AA", "Q~"),
    *("$2a$", "$2b$", "$2y$", "$argon2", "$scrypt$", "$6$", "$5$", "$apr1$", "pbkdf2"),
)
HINTS = (*_SURE_HINTS, *_SHORT_PREFIXES, "eyJ", "earer ", "EARER ", "Basic ")

_JWT = re.compile(r"eyJ(?<![\w-]eyJ)[\w-]{6,}+(?>(?:\.[\w-]*+){1,4})")
_SURE = Hinted(
    rf"""-----BEGIN\ (?![A-Z ]{{0,12}}(?:PUBLIC|CERTIFICATE|SIGN|PARAMETERS))[A-Z0-9 ]{{1,40}}+-----
        (?>(?:[^-]++|-(?!----END))*)(?:-----END[A-Z0-9 ]{{1,40}}+-----)?
      | (?<![\w-])(?:{"|".join(map(re.escape, _SURE_PREFIXES))})[\w-]{{16,}}+(?>(?:\.[\w-]{{2,}}+)*)
      | \bA[KS]IA(?=[A-Z]{{0,15}}[0-9]|[A-Z]{{16}}\b)[A-Z0-9]{{16}}\b
      | \$(?:2[aby]|argon2(?:id|i|d)|scrypt|[56]|apr1|pbkdf2[\w-]{{0,8}})\$[\w./+$=,]{{20,}}+
      | \bpbkdf2[_:]sha\d++[$:][\w./+$=]{{20,}}+
      | (?<![0-9])[0-9]{{8,10}}:AA[\w-]{{30,}}+
      | (?<![\w~.])[\w~.]{{3}}[0-9]Q~[\w~.-]{{31,}}+
      | (?:(?<=hooks\.slack\.com/services/)|(?<=\.com/api/webhooks/)|(?<=\.office\.com/webhookb2/))[\w/@-]{{20,}}+""",
    _SURE_HINTS,
    reach=80,
)
_SHORT = Hinted(
    rf"(?<![\w-])(?:{'|'.join(map(re.escape, _SHORT_PREFIXES))})([\w-]{{20,}}+(?>(?:\.[\w-]{{20,}}+)*))",
    _SHORT_PREFIXES,
    reach=30,
)
_BEARER = Hinted(
    r"(?:(?<=[Bb]earer\ )|(?<=BEARER\ ))(?![a-z_]++=[\"\w])[\w~+/=|-]++(?>(?:\.[\w~+/=-]++)*)", ["bearer "], reach=10
)
_PROSE = re.compile(r"[A-Z]?[a-z]++(?>(?:[-/][A-Z]?[a-z]++)*)|[\d.,/-]{1,11}")
_BASIC = re.compile(r"(?<=Basic )[A-Za-z0-9+/]{6,}+={0,2}")

_URL_USER = re.compile(r"://([^\s/:@?#]*+:)?[^\s/?@]++(?>(?:@[^\s/?#@]++(?=@))*)(?=@)")
# A password with a slash in it, which a port before a path is not.
_URL_LOGIN = re.compile(r"://[\w.%+-]{0,64}+:(?![\d${<])[^\s/@\"']{1,64}+/[^\s@\"']{1,128}+(?=@[\w\[])")
# Go's and Oracle's connection strings, and one that lacks its scheme.
_DSN_USER = Hinted(
    r"""(?<![\w.:/@%+-])(?!(?:mailto|sips?|xmpp|npm):)[A-Za-z_][\w.%+-]{0,63}+:(?!//)[^\s"']{1,128}?
        (?=@(?:(?:tcp[46]?|unix)?\(|/\w|(?!sha\d)[\w.-]{1,128}+:\d{2,5}\b))
      | (?<=:thin:)[\w$]{1,64}+/[^\s@]{1,128}+(?=@)""",
    ["@"],
    reach=200,
)

_MAY_HOLD_CARD = re.compile(r"[2-6][0-9]{3}[ -]?[0-9]{4}")
_CARD = re.compile(
    r"(?:4\d{3}|5[1-5]\d\d|2(?:22[1-9]|2[3-9]\d|[3-6]\d\d|7[01]\d|720)|6(?:011|4[4-9]\d|[25]\d\d)|35[2-8]\d)"
    r"(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}|3(?:0[0-5]|[68]\d)\d[ -]?\d{6}[ -]?\d{4}",
    re.ASCII,
)
_CARD_IN_TEXT = re.compile(rf"(?<![\w.-])(?:{_CARD.pattern})(?![\w-])", re.ASCII)
_PAYMENT = re.compile(r"card|visa|amex|\b(?:cc|pan|pa(?:id|y\w*))\b", re.IGNORECASE)


def without_tokens(text: str) -> str:
    text = _SURE.sub(lambda _: REDACTED, _JWT.sub(REDACTED, text))
    text = _SHORT.sub(lambda token: REDACTED if is_generated(token[1]) else token[0], text)
    if "Basic " in text:
        text = _BASIC.sub(lambda pair: REDACTED if ":" in decoded(pair[0]) else pair[0], text)
    return _BEARER.sub(_unless_prose, text)


def without_logins(text: str) -> str:
    text = _URL_LOGIN.sub(f"://{REDACTED}", text)
    return _DSN_USER.sub(lambda _: REDACTED, _URL_USER.sub(_unless_public_user, text))


def without_cards(text: str) -> str:
    if not _MAY_HOLD_CARD.search(text):
        return text
    return _CARD_IN_TEXT.sub(lambda card: REDACTED if _is_card(card) else card[0], text)


def decoded(encoded: str) -> str:
    """The text in Base64, or nothing if it holds none."""
    try:
        text = base64.b64decode(encoded + "==", b"-_").decode()
    except ValueError:
        return ""
    return text if text.replace("\n", "").isprintable() else ""


def _unless_prose(token: re.Match[str]) -> str:
    word = token[0]
    is_secret = is_mixed(word) or (len(word) >= 12 and not _PROSE.fullmatch(word))
    return REDACTED if is_secret else word


def _unless_public_user(user: re.Match[str]) -> str:
    # A short name with no password, as in ssh://git@host, is no credential.
    name = user[0].removeprefix("://")
    is_secret = user[1] or len(name) >= 16 or is_generated(name)
    return f"://{REDACTED}" if is_secret else user[0]


def _is_card(card: re.Match[str]) -> bool:
    """Inside other text, only the grouping or a word nearby tells a card's number from an id."""
    text, start = card.string, card.start()
    is_alone = text[start - 1 : start] in "\n" and text[card.end() : card.end() + 1] in "\n"
    if card[0].isdigit() and not is_alone and not _PAYMENT.search(text, max(start - 40, 0), start):
        return False
    digits = [int(character) for character in reversed(card[0]) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
