"""The dealer's draws as a graph, and the path counts that make each outcome a polynomial."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.game.cards import ACE, RANKS, TEN, score
from analyzer.support.cache import disk_cached


class DealerEndings(NamedTuple):
    """The multisets, up card included, on which the dealer stops at 17 to 22 without blackjack.

    The chance of an up card and a total is the sum of paths × W(counts) over that total.
    """

    counts: NDArray[np.int64]
    """[ending, rank]"""
    total: NDArray[np.int64]
    """[ending]"""
    paths: NDArray[np.int64]
    """[ending, up]: the orders, led by that up card, in which the dealer takes these cards."""


def draw_graph(hits_soft_17: bool) -> Any:
    """A networkx DiGraph of the dealer's hands up to 22, each a sorted tuple of ranks."""
    import networkx

    graph = networkx.DiGraph()
    pending: list[tuple[int, ...]] = [(up,) for up in range(RANKS)]
    while pending:
        hand = pending.pop()
        total, soft = score(hand)
        if total < 17 or (total == 17 and soft and hits_soft_17):
            drawn = [tuple(sorted((*hand, card))) for card in range(RANKS)]
            live = [cards for cards in drawn if score(cards)[0] <= 22]
            pending += [cards for cards in live if cards not in graph]
            graph.add_edges_from((hand, cards) for cards in live)
    return graph


@disk_cached
def dealer_endings(hits_soft_17: bool) -> DealerEndings:
    import networkx

    graph = draw_graph(hits_soft_17)
    paths: dict[tuple[int, ...], Counter[int]] = {}
    for hand in networkx.topological_sort(graph):
        start = Counter(hand if len(hand) == 1 else ())
        paths[hand] = sum((paths[earlier] for earlier in graph.predecessors(hand)), start)
    endings = sorted(hand for hand in graph if not graph.out_degree(hand) and hand != (ACE, TEN))
    return DealerEndings(
        np.array([np.bincount(hand, minlength=RANKS) for hand in endings]),
        np.array([score(hand)[0] for hand in endings]),
        np.array([[paths[hand][up] for up in range(RANKS)] for hand in endings]),
    )
