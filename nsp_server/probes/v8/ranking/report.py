"""What an agent says of each place that may hold the app's data. It reports facts, and judges nothing."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

Source: TypeAlias = Literal[
    "global",
    # A service of a container, or a view model that a page is bound to.
    "provider",
    # A library's store, or the text of the page's editors.
    "store",
    # A variable, or an export, of one of the app's own modules; an instance of one of its own classes.
    "variable",
    "export",
    "instance",
    # A component's: named field; hook or ref; what it is given from outside; what it works out; any other prop.
    "field",
    "cell",
    "context",
    "derived",
    "prop",
    # A named variable beside a listener or beside data on the screen; anything else that the search came to.
    "local",
    "closure",
    "storage",
    # Nothing is known to hold it.
    "heap",
]

_Name: TypeAlias = Annotated[str, Meta(max_length=4096)]
_Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]


class Candidate(Struct, frozen=True):
    id: int
    source: Source
    # The names that it goes by. The last is empty if it has none.
    path: Annotated[tuple[_Name, ...], Meta(min_length=1, max_length=12)]
    kind: Literal["scalar", "list", "map", "instance", "unreadable"] = "map"
    # The candidate that it is a field of, and for a part of an offer, how far below that offer it lies.
    parent: int | None = None
    depth: _Count = 0
    # The same for the fields of one component, or the variables of one scope.
    group: int | None = None
    # Tells it from its namesakes, and is the same after a reload.
    mark: _Name = ""

    # Its class and first fields, or for a table those of its first record.
    type: _Name = ""
    fields: tuple[_Name, ...] = ()
    # Its own items or fields. The other counts take in all that it leads to, or a sample unless `is_whole`.
    size: _Count = 0
    values: _Count = 0
    functions: _Count = 0
    classes: _Count = 0
    constructors: _Count = 0
    tables: _Count = 0
    # Fields with a minifier's names.
    made_up: _Count = 0
    is_whole: bool = True
    # A list of records, or a map of them by id.
    is_table: bool = False
    # It leads into many functions, elements or classes.
    is_wired: bool = False
    # A table whose records were counted without the fields that make them wired.
    is_trimmed: bool = False
    is_store: bool = False
    is_observable: bool = False
    has_version: bool = False
    # In Node: its class is a library's.
    is_foreign: bool = False

    # The screen's texts that it holds, by index, and the candidates that hold it or its records.
    shown: tuple[_Count, ...] = ()
    within: tuple[int, ...] = ()

    # For what the search found: the steps from its start, the last variable on the way, and the names after that.
    distance: _Count = 0
    variable: _Name = ""
    way: tuple[_Name, ...] = ()
    # The file whose top level may declare that variable.
    module: _Name = ""
    is_in_library: bool = False
    # It lies a few fields below a variable of the app's own.
    is_near_app: bool = False

    @property
    def name(self) -> str:
        return self.path[-1]


class Text(Struct, frozen=True):
    # In a row of a list or table; on a button, link or menu; or anywhere else.
    kind: Literal["row", "label", "text"]
    # What the page calls its list.
    label: _Name = ""


class Report(Struct, frozen=True):
    candidates: Annotated[list[Candidate], Meta(max_length=3000)]
    texts: list[Text] = []
    # There is no screen, or a canvas shows some of it.
    is_blind: bool = False
    is_server_rendered: bool = False
    components: int = 0
    # Changes when the app is built anew.
    build: _Name = ""
    # Source text that no earlier report had: of modules by file, and of the functions that controls run.
    modules: Annotated[dict[str, Annotated[str, Meta(max_length=400_000)]], Meta(max_length=2000)] = {}
    handlers: Annotated[list[_Name], Meta(max_length=200)] = []
