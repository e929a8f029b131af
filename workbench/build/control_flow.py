"""The order in which the lanes of a warp, having parted at a branch, join again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Graph = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Flow:
    order: list[str]
    """The basic blocks: each before those that it leads to, and a whole loop before its exits."""
    loops: dict[str, set[str]]
    """The blocks of each loop, by its header."""


def flow_of(successors: Graph) -> Flow:
    """The first block is the entry."""
    rank = {block: number for number, block in enumerate(reversed(_post_order(successors)))}
    predecessors = defaultdict(list)
    for block in rank:
        for following in successors[block]:
            predecessors[following].append(block)
    loops = {}
    for header in rank:
        if waiting := [block for block in predecessors[header] if rank[block] >= rank[header]]:
            loops[header] = inside = {header}
            while waiting:
                if (block := waiting.pop()) not in inside and rank[block] > rank[header]:
                    inside.add(block)
                    waiting += predecessors[block]

    def nesting(block: str) -> list[int]:
        return [*(rank[header] for header, inside in loops.items() if block in inside), rank[block]]

    return Flow(sorted(rank, key=nesting), loops)


def _post_order(successors: Graph) -> list[str]:
    entry = next(iter(successors))
    seen, path, order = {entry}, [(entry, iter(successors[entry]))], []
    while path:
        if following := next((block for block in path[-1][1] if block not in seen), None):
            seen.add(following)
            path.append((following, iter(successors[following])))
        else:
            order.append(path.pop()[0])
    return order
