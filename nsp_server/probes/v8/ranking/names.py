"""What a name in an app says about the thing that bears it."""

import re

_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_READABLE = re.compile(r"[A-Za-z][a-z]{2}|^[A-Z_]{3,}$")
_VOWEL_OR_LONG = re.compile(r"[aeiouy]|.{4}", re.IGNORECASE)
_VAGUE = re.compile(
    r"value|current|self|that|this\d*|exports|default|obj|object|array|map|set|args|ctx|deps|props", re.I
)
_CONSTANT = re.compile(r"[A-Z][A-Z\d_]+")
# Copies and wiring, which hold the app's data without being its model.
_PLUMBING = re.compile(
    r"cache|logger|listeners|handler|callbacks|observers|subscri(?:ptions|bers)|disposables|schemas?$"
    r"|^_*(?:index(?:e[rs]s?)?|modules|plugins|deps|reactions)$|^_*(?:parent|owner|prev(?:ious)?|undo|redo|history)(?-i:(?![a-z]))",
    re.IGNORECASE,
)
# The app's looks and wording.
_DRESSING = re.compile(r"theme|palette|hotkey|keymap|keybinding|i18n|^(?:styles?|icons|translations?|locales?)$", re.I)
# The globals of bundlers, polyfills, frameworks' runtimes and tag managers.
_TOOLING = re.compile(
    r"[_$]|__(?![A-Z_]*(?:STATE|DATA|STORE)__$).*|(?:webpack|rspack)(?:Chunk|Jsonp|HotUpdate)\w*|parcelRequire\w*"
    r"|regeneratorRuntime|closure_\w+|jQuery\d+|[a-z]\w+Versions|dataLayer|module|exports|_amd\w+|_commonjs\w+"
)
_SETTING = re.compile(r"(?:config|configuration|settings|options|defaults)$", re.IGNORECASE)
_MODEL = re.compile(r"(?:state|store|model|data|db)$", re.IGNORECASE)


def is_telling(name: str) -> bool:
    """Whether a person chose it, and it says something."""
    bare = name.strip("_#$")
    is_word = _IDENTIFIER.fullmatch(bare) and _READABLE.search(bare) and _VOWEL_OR_LONG.search(bare)
    return bool(is_word) and not _VAGUE.fullmatch(bare)


def is_constant(name: str) -> bool:
    return bool(_CONSTANT.fullmatch(name))


def is_plumbing(name: str) -> bool:
    return bool(_PLUMBING.search(name))


def is_dressing(name: str) -> bool:
    return bool(_DRESSING.search(name))


def is_tooling(name: str) -> bool:
    return bool(_TOOLING.fullmatch(name))


def is_setting(name: str) -> bool:
    return bool(_SETTING.search(name))


def says_model(name: str) -> bool:
    return bool(_MODEL.search(name))


def says_rows(name: str) -> bool:
    return name.lower().endswith(("rows", "records", "items", "entries"))


def camel(text: str) -> str:
    """`todo_list` and `TodoList` become `todoList`."""
    joined = re.sub(r"[\W_]+(.)", lambda found: found[1].upper(), text.strip("_#$"), flags=re.ASCII)
    return re.sub(r"^[A-Z]+(?![a-z])|^[A-Z]", lambda found: found[0].lower(), joined)[:40]


def plural(word: str) -> str:
    return (
        word
        if word.endswith("s")
        else re.sub(r"(?:(?<=x)|(?<=[cs]h))$", "e", re.sub(r"(?<![aeiou])y$", "ie", word)) + "s"
    )
