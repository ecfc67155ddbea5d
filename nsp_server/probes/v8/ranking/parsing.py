"""Reads the app's JavaScript with a real parser."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from tree_sitter import Node

from nsp_server.model.javascript import find, parse, text_of

Binding: TypeAlias = Literal["const", "let", "import"]

_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def _texts(pattern: str, node: Node) -> list[str]:
    return [*map(text_of, find(pattern, node))]


def bindings(module: str) -> dict[str, Binding]:
    """How each of a module's top-level variables is declared. What comes from `require` counts as imported."""
    found: dict[str, Binding] = {}
    for statement in parse(module).named_children:
        node = statement.child_by_field_name("declaration") or statement
        if node.type == "import_statement":
            found |= dict.fromkeys(_texts("(identifier) @found", node), "import")
        elif node.type in _DECLARATIONS:
            for declarator in node.named_children:
                kind: Binding = "const" if node.children[0].type == "const" else "let"
                kind = "import" if _is_required(declarator.child_by_field_name("value")) else kind
                found |= dict.fromkeys(_declared(declarator.child_by_field_name("name")), kind)
    return found


def _declared(pattern: Node | None) -> Iterator[str]:
    waiting = [pattern] if pattern else []
    for node in waiting:
        if node.type in _NAMES:
            yield text_of(node)
        elif left := node.child_by_field_name("left"):
            waiting.append(left)
        else:
            waiting.extend(node.named_children)


def _is_required(value: Node | None) -> bool:
    """`require(…)`, a member of it, or that inside a compiler's helper such as `__importDefault`."""
    while value and value.type in ("member_expression", "call_expression"):
        callee, arguments = value.child_by_field_name("function"), value.child_by_field_name("arguments")
        if not (callee and arguments):
            value = value.child_by_field_name("object")
        elif callee.text == b"require":
            return True
        else:
            value = (
                arguments.named_child(0)
                if (callee.text or b"").startswith(b"_") and arguments.named_child_count
                else None
            )
    return False


def called(function: str) -> list[str]:
    """The names of the functions and methods that a function's source calls."""
    query = "(call_expression function: [(identifier) @found (member_expression property: (_) @found)])"
    tree = parse(f"({function})")
    # A method's source is no expression by itself.
    return _texts(query, parse(f"({{{function}}})") if tree.has_error else tree)
