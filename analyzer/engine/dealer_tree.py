"""The dealer's polynomial, factored into a tree.

With the player's multiset M out, an outcome weighs the sum of paths(D) × W(M + D) over the
dealer's endings D. W is a product of factors: one for the number of cards, and one for each
group of ranks. Summing out a factor at a time makes a tree with a level for each. Multisets
that agree on the first factors share the lower levels, which are by far the widest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.dealer_graph import dealer_endings
from analyzer.game.cards import ACE, RANKS, TEN
from analyzer.support.cache import disk_cached

RANK_GROUPS = (range(0, 2), range(2, 4), range(4, 6), range(6, 10))
"""The grouping that takes the fewest multiplications, by count."""
LEVELS = 1 + len(RANK_GROUPS)
ROOTS = 7
"""The totals 17 to 22, and then "no blackjack", from which 23 or more is the remainder."""


class DealerTree(NamedTuple):
    """Nodes are numbered level by level, from the leaves to the roots."""

    leaves: NDArray[np.float64]
    """[leaf, up]: path counts."""
    level_start: NDArray[np.uint32]
    """[level + 1]: the first of the nodes that a level's sums make."""
    first_child: NDArray[np.uint32]
    """[node + 1]: a node's children run from here to the next node's first child."""
    part: NDArray[np.uint32]
    """[node]: the column of its factor, which is its place in its level's `parts`."""


def level_parts(counts: NDArray[np.integer]) -> list[NDArray[np.integer]]:
    """For each level, the part of multisets [multiset, rank] that its factor depends on."""
    return [counts.sum(axis=1, keepdims=True), *(counts[:, group] for group in RANK_GROUPS)]


def distinct_parts(
    counts: NDArray[np.integer],
) -> tuple[list[NDArray[np.integer]], NDArray[np.int64]]:
    """Each level's distinct parts, and each multiset's place among them, [multiset, level]."""
    parts, places = [], []
    for part in level_parts(counts):
        keys = part @ 64 ** np.arange(part.shape[1])
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
        parts.append(part[first])
        places.append(place)
    return parts, np.column_stack(places)


@disk_cached
def dealer_tree(hits_soft_17: bool) -> tuple[DealerTree, list[NDArray[np.integer]]]:
    """The tree, and each level's distinct parts."""
    endings = dealer_endings(hits_soft_17)
    clear_counts, clear_paths = _no_blackjack()
    parts, places = distinct_parts(np.vstack([endings.counts, clear_counts]))
    root = np.append(endings.total - 17, [ROOTS - 1] * len(clear_counts))

    # A node is a path from its root: the last level's part first, the first level's last.
    nodes = np.column_stack([root, places[:, ::-1]])
    order = np.lexsort(nodes.T[::-1])
    nodes = nodes[order]
    leaves = np.vstack([endings.paths, clear_paths])[order].astype(float)
    starts, first_child, part = [0], [np.zeros(len(nodes), dtype=int)], []
    for _ in range(LEVELS):
        part.append(nodes[:, -1])
        starts.append(starts[-1] + len(nodes))
        nodes, first = np.unique(nodes[:, :-1], axis=0, return_index=True)
        first_child.append(starts[-2] + first)
    indexes = (
        [*starts[1:], starts[-1] + ROOTS],
        np.hstack([*first_child, starts[-1]]),
        np.hstack(part),
    )
    return DealerTree(leaves, *(np.array(each, dtype=np.uint32) for each in indexes)), parts


def _no_blackjack() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The multisets and paths of a dealer without blackjack, as positive terms only."""
    card = np.eye(RANKS, dtype=np.int64)
    terms = [(card[up], card[up]) for up in range(RANKS) if up not in (ACE, TEN)]
    for up, completing in ((ACE, TEN), (TEN, ACE)):
        terms += [(card[up] + card[hole], card[up]) for hole in range(RANKS) if hole != completing]
    counts, paths = zip(*terms, strict=True)
    return np.array(counts), np.array(paths)
