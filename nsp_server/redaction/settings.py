"""Secrets that text names: in URLs, JSON, YAML, XML, command lines, SQL and what a `toString` writes."""

import json
import re
from collections.abc import Callable

import msgspec

from nsp_server.model.secrets import REDACTED
from nsp_server.redaction import names
from nsp_server.redaction.hinted import Hinted
from nsp_server.redaction.names import Place, secrecy_of
from nsp_server.redaction.neighbours import secrets_in
from nsp_server.redaction.secrecy import Secrecy, is_hidden, is_mixed
from nsp_server.redaction.tables import without_csv_columns

_NAME_HINTS = (*names.HINTS, "ticket")
_COMMAND_HINTS = ("identified ", "curl ", "mysql", "mariadb", "redis-cli", "docker login", "ldap")
HINTS = (*_NAME_HINTS, *_COMMAND_HINTS)
MAX_JSON_LENGTH = 1_000_000
MAX_JUDGED_LENGTH = 300

_SYNTAX = re.compile(r"""[=:"'<-]""")
# In each pattern, `name` is followed by the value.
_ASSIGNED = Hinted(
    r"""(?P<name>(?<=["'])[\w.$ -]{2,80}+(?=\\?["']) | (?<![\w.%-])[\w.%-]{2,80}+)
        (?:(?P<tight>=)(?![=>]) | \\?["']?+\]?+[ \t]{0,20}+(?:=>|:=|=(?!=)|:(?![:/]))[ \t]{0,20}+)""",
    _NAME_HINTS,
    reach=110,
)
_OPTION = Hinted(r"(?<![\w-])--?(?P<name>[A-Za-z][\w.-]{1,60}+)(?P<tight>[ \t]++)(?![-=:])", _NAME_HINTS, reach=70)
_ARGUMENTS = re.compile(
    r"""[(\[]\ ?["'](?P<name>[\w.-]{2,80}+)["'],\ ?(?=["'][^"'\n]{1,4096}+["']\ ?[)\]])""", re.VERBOSE
)
# `name="password" value="…"`, as XML, HTML and YAML write it. It consumes nothing, since `type` may come before `name`.
_PAIRED = re.compile(
    r"""\b(?=(?i:name|key|type|id)\\?["']?+\ ?[=:>]\ ?\\?["']?+(?P<name>[\w.:-]{2,80}+)\\?["']?+(?>(?:</\w++>)?)
        (?>(?:[\s,]{0,80}+(?!(?i:value|content))[\w-]{1,20}+="[^"]{0,80}+"){0,4})
        [\s,]{0,80}+(?:\\?["']?+(?i:value|content)\\?["']?+\ ?[=:]\ ?|<(?:value|string)>
            |>(?=[^\s<]{1,4096}+</(?i:property|param|entry|setting|option|item)>))(?P<tight>))""",
    re.VERBOSE,
)
# `requirepass hunter2`, `the password is hunter2`, `PASSWORD 'sesame'`.
_STATED = Hinted(
    r"""(?<![\w.-])(?P<name>[\w.-]{3,60}+)(?P<stated>(?>(?:\ (?:is|was):?)?)[ \t]{1,20}+)
        (?![=:])(?=["']|\S{0,80}?[^A-Za-z\s])""",
    _NAME_HINTS,
    reach=170,
)
_ELEMENT = re.compile(
    r"""<(?>(?:\w++:)?)(?P<name>[\w.-]{2,80}+)(?>(?:\s[^<>]{0,400}+)?)(?<!/)>\s*+
        (?:<!\[CDATA\[((?>(?:[^\]]++|\](?!\]>))*)) | ([^<]++)(?=</|\Z))""",
    re.VERBOSE,
)
_FORM_PART = re.compile(
    r"""(?i:form-data);\ ?name="?(?P<name>[\w.\[\]-]{2,80}+)"?\r?\n(?>(?:[\w-]{1,40}+:[^\n]{0,200}+\n){0,4})\r?\n
        ((?>(?:[^\r\n]++|(?!\r?\n--)[\r\n])*))""",
    re.VERBOSE,
)
_VALUE = re.compile(r"""\\"((?>(?:[^"\\]++|\\[^"])*))|"((?>(?:[^"\\]++|\\.)*))|'([^']*+)|([^\s&;"'<>]*+)""")
_VALUE_IN_JSON = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"')
# All that follows one of these on its line is secret.
_HEADER = Hinted(
    r"(?i:(?<=authorization:\ )(?=\w++\ \S{8})|(?<=cookie:\ )(?=[^\s=]{1,80}+=))[^\r\n\"']++",
    ("authorization: ", "cookie: "),
    reach=100,
)
_COMMAND = Hinted(
    r"""(\bcurl\b[^\n]{0,300}?\ (?:-u|--user)[ =]["']?(?=[^\s:]{1,80}+:)
        | \b(?:mysql\w*|mariadb)\b[^\n]{0,300}?\ -p["']?
        | (?:\bsshpass|\bdocker\ login\b[^\n]{0,300}?)\ -p\ ?["']? | \bredis-cli\b[^\n]{0,300}?\ -a\ ["']?
        | \b(?i:identified\ (?:with\ \w++\ )?by\ )["'] | (?m:^)(?:requirepass|masterauth)\ ["']?
        | \bldap\w++\ [^\n]{0,300}?-w\ ["']? | -pass(?:in|out)?\ pass:
        | \bmachine\ \S++\s++login\ \S++\s++password\ )[^\s"']++""",
    (*_COMMAND_HINTS, "curl", "sshpass", "requirepass", "masterauth", "pass:", "machine "),
    reach=500,
)
# In a URL these names hold a secret when the value is long enough to be one.
_URL_NAMES = frozenset({"key", "code", "sig", "signature", "session", "sid", "ticket", "x-amz-signature"})
_COUNT = re.compile(r"\d{1,5}[,.)}\]]*")
_AFTER_WORD = re.compile(r"(?<=[A-Za-z] )")
_PUNCTUATION = ",.)}]"
_SWITCHES = ("true", "false", "yes", "no", "null", "none", "undefined")


def without_settings(text: str) -> str:
    # Prose has many words such as "author" and "design", which only hold a hint.
    if not (_SYNTAX.search(text) or any(map(secrecy_of, text.replace(",", " ").split()))):
        return text
    named = _named_in_json(text)
    text = _COMMAND.sub(lambda command: command[1] + REDACTED, _HEADER.sub(lambda _: REDACTED, text))
    if "\n" in text:
        text = without_csv_columns(_FORM_PART.sub(_without_content, text) if "form-data" in text else text)
    if "</" in text:
        text = _ELEMENT.sub(_without_content, text)
    if any(sign in text for sign in ("alue", "<string>", "content=", "</")):
        text = _without_values(_PAIRED, text)
    for pattern, sign in ((_ASSIGNED, ""), (_OPTION, "-"), (_ARGUMENTS, ","), (_STATED, "")):
        if sign in text:
            text = _without_values(pattern, text)
    return _VALUE_IN_JSON.sub(_hiding(named), text) if named else text


def _hiding(secrets: set[str]) -> Callable[[re.Match[str]], str]:
    def hide(literal: re.Match[str]) -> str:
        try:
            return f'"{REDACTED}"' if json.loads(literal[0]) in secrets else literal[0]
        except ValueError:
            return literal[0]

    return hide


def _named_in_json(text: str) -> set[str]:
    """The secrets that only the nesting shows, as in `{"otp": {"code": …}}`."""
    if text[0] not in "{[" or len(text) > MAX_JSON_LENGTH:
        return set()
    try:
        return {secret for secret in secrets_in(msgspec.json.decode(text), Place()) if type(secret) is str}
    except (ValueError, RecursionError):
        return set()


def _without_content(element: re.Match[str]) -> str:
    group = element.lastindex or 0
    if not is_hidden(element[group].strip(), secrecy_of(element["name"])):
        return element[0]
    return element[0][: element.start(group) - element.start()] + REDACTED


def _without_values(pattern: re.Pattern[str] | Hinted, text: str) -> str:
    parts, position = [], 0
    for setting in pattern.finditer(text):
        name = setting["name"]
        secrecy = secrecy_of(name)
        if setting.start() < position or not (secrecy or name in ("code", "ticket")):
            continue
        start = setting.end("tight") if pattern is _PAIRED else setting.end()
        # Its beginning decides, so that a long text that is no secret is not read again for each name in it.
        found = _VALUE.match(text, start, start + MAX_JUDGED_LENGTH)
        assert found is not None and found.lastindex
        value = _secret_part(setting, secrecy, found[found.lastindex], is_quoted=found.lastindex < 4)
        if value:
            parts += [text[position : found.start(found.lastindex)], REDACTED]
            position = found.start(found.lastindex) + len(value)
            if len(value) > MAX_JUDGED_LENGTH - 8 and (whole := _VALUE.match(text, start)):
                position = whole.end()
    return "".join(parts) + text[position:]


def _secret_part(setting: re.Match[str], secrecy: Secrecy, value: str, *, is_quoted: bool) -> str:
    said = setting.groupdict()
    if value.startswith(REDACTED) or (not is_quoted and value[:1] in "[{("):
        return ""
    if "stated" in said:
        value = value if is_quoted else value.rstrip(_PUNCTUATION + "!?:")
        is_secret = is_mixed(value) or (is_quoted and setting["name"] == "PASSWORD")
        return value if secrecy >= Secrecy.WORD and is_secret and setting["name"].lower() != "bearer" else ""
    if is_quoted:
        return value if is_hidden(value, secrecy) else ""
    if secrecy in (Secrecy.WORD, Secrecy.TEXT) and _COUNT.fullmatch(value):
        return ""
    before = setting.string[setting.start() - 1 : setting.start()]
    # A host and its port, or the parts of a URN.
    if before in ("/", "@", ":") and setting[0].endswith(":"):
        return ""
    if before in ("?", "&", "#"):
        value = value.partition("#")[0]
        if len(value) >= 16 and setting["name"].lower() in _URL_NAMES and is_mixed(value):
            return value
    # "Password: required" is prose. A setting has a line of its own, or a name that no sentence has.
    if said.get("tight") is None and not _stands_alone(setting, value):
        value = value.rstrip(_PUNCTUATION)
        if not (is_mixed(value) or value.isdigit()):
            return ""
    bare = value.rstrip(_PUNCTUATION) or value
    is_secret = is_hidden(value, secrecy) and is_hidden(bare, secrecy) and bare.lower() not in _SWITCHES
    return value if is_secret else ""


def _stands_alone(setting: re.Match[str], value: str) -> bool:
    text, name, end = setting.string, setting["name"], setting.end() + len(value)
    ends = text[end : end + 1] in "\r\n;" or text.startswith((" #", " }"), end) or value.endswith((",", "}", ")"))
    is_in_sentence = name.istitle() or _AFTER_WORD.match(text, setting.start())
    return ends and ("=" in setting[0] or not (is_in_sentence and name.isalpha()))
