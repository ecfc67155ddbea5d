"""Reads a table's rows and column headers from its nodes."""

from nsp_server.screen.tree import CELLS, TABLES, Tree


def rows_of(tree: Tree, table: int) -> list[int]:
    return _outermost(tree, table, frozenset({"row"}))


def cells_of(tree: Tree, row: int) -> list[int]:
    return _outermost(tree, row, CELLS)


def split_headers(tree: Tree, rows: list[int]) -> tuple[list[str], list[int]]:
    """The columns' names, which are none if it has no header row, and the rows of data."""
    headers: list[str] = []
    for count, row in enumerate(rows):
        cells = [tree.nodes[cell] for cell in cells_of(tree, row)]
        is_header = any(cell.role == "columnheader" for cell in cells) and not any(
            cell.role != "columnheader" and tree.text(cell.id) for cell in cells
        )
        if not is_header:
            return _distinct(headers), rows[count:]
        # Of stacked header rows, the one that names most columns has a cell for each.
        names = [" ".join(tree.text(cell.id).split()) or cell.name for cell in cells]
        headers = max(headers, names, key=lambda found: (len(found), sum(map(bool, found))))
    return _distinct(headers), []


def _distinct(headers: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for column, header in enumerate(headers, 1):
        name = header[:100] or f"column {column}"
        names[f"{name} ({column})" if name in names else name] = None
    return [*names]


def _outermost(tree: Tree, top: int, roles: frozenset[str]) -> list[int]:
    nodes, found, pending = tree.nodes, [], tree.children(top)
    if roles.issuperset([nodes[child].role for child in pending]):
        return pending
    pending.reverse()
    while pending:
        node = nodes[pending.pop()]
        if node.role in roles:
            found.append(node.id)
        elif node.role not in TABLES:
            pending += [child for child in reversed(tree.children(node.id)) if tree.parents.get(child) == node.id]
    return found
