"""Turns operators into calls, so that the sandbox can tell when it does not know the answer."""

from functools import lru_cache

from tree_sitter import QueryCursor

from nsp_server.model import javascript

_FOUND = javascript.query(
    """
    (binary_expression
      operator: ["===" "!==" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "**" "&" "|" "^" "<<" ">>" ">>>"] @operator
    ) @compared
    (unary_expression operator: "!" argument: (primary_expression) @tested)
    (binary_expression left: (primary_expression) @tested operator: ["&&" "||"])
    (ternary_expression condition: (primary_expression) @tested)
    (unary_expression operator: "typeof" argument: (_) @typed)
    (switch_statement value: (parenthesized_expression (expression) @keyed))
    (switch_case value: (expression) @keyed)
    """
)


@lru_cache(512)
def rewritten(expression: str) -> str | None:
    """In brackets. None if it does not parse."""
    source = f"(\n{expression}\n)".encode()
    root = javascript.parse(source.decode())
    if root.has_error:
        return None
    # The start of what is replaced, a rank among edits at that place, its end, and the new text.
    edits: list[tuple[int, int, int, bytes]] = []

    def wrap(start: int, inner_start: int, end: int, opening: bytes) -> None:
        edits.extend(((start, -end, inner_start, b" $nsp" + opening), (end, -len(source) - 1, end, b")")))

    for _, found in QueryCursor(_FOUND).matches(root):
        if "compared" in found:
            (node,), (operator,) = found["compared"], found["operator"]
            wrap(node.start_byte, node.start_byte, node.end_byte, b'["%s"](' % operator.text)
            edits.append((operator.start_byte, 0, operator.end_byte, b","))
        elif "typed" in found:
            (node,) = found["typed"]
            name = (node.text or b"").strip(b"() ")
            # Only `typeof` may be given a name that is not declared.
            is_name = name.replace(b"$", b"_").decode().isidentifier()
            opening = b".typeOf(typeof %s === 'undefined' ? undefined : " % name if is_name else b".typeOf("
            wrap((node.parent or node).start_byte, node.start_byte, node.end_byte, opening)
        else:
            ((check, (node,)),) = found.items()
            wrap(node.start_byte, node.start_byte, node.end_byte, f".{check}(".encode())
    parts: list[bytes] = []
    at = 0
    for start, _, end, text in sorted(edits):
        parts += (source[at:start], text)
        at = max(at, end)
    return b"".join((*parts, source[at:])).decode()
