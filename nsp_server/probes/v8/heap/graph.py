"""A V8 heap snapshot as arrays. Sets of nodes and edges are boolean masks, so no loop runs over the heap."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nsp_server.probes.v8.heap.reader import Indexes, Tables

Mask: TypeAlias = NDArray[np.bool_]


class Graph:
    def __init__(self, tables: Tables) -> None:
        meta, nodes, edges, self._strings = tables
        self._node_kinds, self._edge_kinds = meta["node_types"][0], meta["edge_types"][0]
        self._node_kind, self._node_name, self.id = nodes["type"], nodes["name"], nodes["id"]
        self._edge_kind, self._edge_name = edges["type"], edges["name_or_index"]
        self.size = len(self.id)
        self._first_edge = np.concatenate([[0], np.cumsum(nodes["edge_count"], dtype=np.int64)])
        if self._first_edge[-1] != len(self._edge_kind):
            raise ValueError("the heap snapshot is malformed: its edges do not add up")
        self.source: Indexes = np.repeat(np.arange(self.size, dtype=np.uint32), nodes["edge_count"])
        self.target: Indexes = edges["to_node"]
        self.target //= len(meta["node_fields"])
        self._internal, self._properties = self.edges_of("internal"), self.edges_of("property")

    def nodes_of(self, *kinds: str) -> Mask:
        return _among(self._node_kinds, kinds)[self._node_kind]

    def edges_of(self, *kinds: str) -> Mask:
        return _among(self._edge_kinds, kinds)[self._edge_kind]

    def named(self, nodes: Mask, test: Callable[[str], bool]) -> Mask:
        """Those of the nodes whose name passes. Each distinct name is tested once."""
        passes = np.zeros(len(self._strings), np.bool_)
        passes[self._node_name[nodes]] = True
        for index in np.flatnonzero(passes).tolist():
            passes[index] = test(self._strings[index])
        return nodes & passes[self._node_name]

    def links(self, *names: str) -> Mask:
        """V8's own edges that have one of these names."""
        return self._edges_named(names) & self._internal

    def properties(self, *names: str) -> Mask:
        return self._edges_named(names) & self._properties

    def edges_from(self, nodes: Indexes) -> Indexes:
        starts = self._first_edge[nodes]
        counts = self._first_edge[nodes + 1] - starts
        found: Indexes = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return found

    def targets(self, nodes: Mask, edges: Mask) -> Mask:
        chosen = np.flatnonzero(edges)
        return self._mask(self.target[chosen[nodes[self.source[chosen]]]])

    def sources(self, edges: Mask, nodes: Mask) -> Mask:
        chosen = np.flatnonzero(edges)
        return self._mask(self.source[chosen[nodes[self.target[chosen]]]])

    def follow(self, edges: Mask) -> Indexes:
        """Where each node's edge of these leads. Node 0, the root, stands for nowhere."""
        found = np.zeros(self.size, np.uint32)
        found[self.source[edges]] = self.target[edges]
        return found

    def name(self, node: int) -> str:
        return self._strings[int(self._node_name[node])]

    def edge_name(self, edge: int) -> str:
        return self._strings[int(self._edge_name[edge])]

    def _edges_named(self, names: tuple[str, ...]) -> Mask:
        mask = np.zeros(len(self.source), np.bool_)
        for name in names:
            with suppress(ValueError):
                mask |= self._edge_name == self._strings.index(name)
        return mask

    def _mask(self, nodes: Indexes) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        mask[nodes] = True
        return mask


def _among(known: list[str], wanted: tuple[str, ...]) -> Mask:
    return np.array([kind in wanted for kind in known], np.bool_)
