"""The inner loop: every ending of one list, with every ending of another, against the dealer."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.lanes import load, store
from analyzer.engine.risk.dealer import LANES, DrawTree, fill_outcomes
from analyzer.engine.risk.endings import NO_LIMIT, Deal, Endings, Entries, partners
from analyzer.engine.risk.keys import Floats, scatter
from analyzer.engine.risk.scores import OUTCOMES, Row, Scores
from analyzer.support.jit import device, kernel

_BLOCK = 1 << 12
"""Pairs that are looked up at a time, so that new multisets come in batches that fill the lanes."""
_PAIRS_A_CALL = 1 << 20
"""Python hears of a stop only between calls."""
_FEWEST_ROWS, _MOST_ROWS = 1 << 14, 1 << 21


class OutcomeTable(NamedTuple):
    """The dealer's outcomes for the multisets met lately. Forgetting them costs only time."""

    slots: NDArray[np.int64]
    """[slot, key or row]: a hash table, in which the key 0 is a free slot."""
    keys: NDArray[np.int64]
    """[row]"""
    outcomes: Floats
    """[row, outcome]"""
    used: NDArray[np.int64]
    """[1]: the rows that are filled."""

    @classmethod
    def empty(cls, at_least: int) -> Self:
        rows = 1 << (at_least - 1).bit_length()
        slots, keys = np.zeros((2 * rows, 2), dtype=np.int64), np.empty(rows, dtype=np.int64)
        return cls(slots, keys, np.empty((rows, LANES)), np.zeros(1, dtype=np.int64))


class Pairing:
    """Sums the chances of pairs of endings against one up card, by profile and outcome."""

    def __init__(self, tree: DrawTree, pause: Callable[[float], None]) -> None:
        """`pause` is told now and then what share of a long sum is done."""
        self._tree, self._pause = tree, pause
        self._table = OutcomeTable.empty(_FEWEST_ROWS)

    def joint(self, first: Endings, second: Endings, deal: Deal, limit: int = NO_LIMIT) -> Floats:
        """[first's profile, second's profile, outcome]: the weight, the deal's included.

        Pairs rarer than `limit` are left out. A list with itself is right only up to the order.
        """
        if len(first.entries) > len(second.entries):
            return self.joint(second, first, deal, limit).swapaxes(0, 1)
        outer, inner = first.entries, second.entries
        joint = np.zeros((len(first.scores), len(second.scores), LANES))
        stop, room = len(outer), _BLOCK + len(inner)
        while stop:
            if (rows := len(self._table.keys)) < self._table.used[0] + room:
                self._table = OutcomeTable.empty(max(min(8 * rows, _MOST_ROWS), 2 * room))
            stop = _add_pairs(
                outer, inner, deal, limit, first is second, stop, self._tree, self._table, joint
            )
            self._pause(1 - stop / len(outer))
        return joint[..., :OUTCOMES]


class Tally:
    """Joint weights, added up for as long as they have the same scores."""

    def __init__(self) -> None:
        self._sums: dict[tuple[Scores, Scores, Row], Floats | float] = defaultdict(float)

    def add(self, first: Scores, second: Scores, added: Row, joint: Floats) -> None:
        self._sums[first, second, added] += joint

    def __iter__(self) -> Iterator[tuple[float, float]]:
        """Each total score that has some weight, with that weight. A score may come again."""
        for (first, second, added), joint in self._sums.items():
            totals = np.array(first)[:, None] + np.array(second) + added
            for total in np.unique(totals[np.greater(joint, 0)]).tolist():
                yield total, float(np.extract(totals == total, joint).sum())


@kernel
def _add_pairs(
    outer: Entries,
    inner: Entries,
    deal: Deal,
    limit: int,
    mirrored: bool,
    stop: int,
    tree: DrawTree,
    table: OutcomeTable,
    joint: Floats,
) -> int:
    """joint[profile, profile] += paths × paths × outcomes(deal + cards + cards).

    The outer entries before `stop` are taken from the rarest, whose terms a large sum would round
    away, and the number that are left is returned.
    """
    reach = partners(outer, inner, limit, mirrored)
    rows = np.empty(_BLOCK + len(inner), dtype=np.uint32)
    outcomes, done = table.outcomes, 0
    while stop and done < _PAIRS_A_CALL and table.used[0] + len(rows) <= len(table.keys):
        start, known, pair = stop, table.used[0], np.uint64(0)
        while start and pair < _BLOCK:
            start -= 1
            key = deal.key + outer[start].key
            for partner in range(reach[start]):
                rows[pair] = _row(table, key + inner[partner].key)
                pair += np.uint64(1)
        fill_outcomes(tree, deal.factors, table.keys[known : table.used[0]], outcomes[known:])

        pair = np.uint64(0)
        for index in range(stop - 1, start - 1, -1):
            paths, first_cell = outer[index].paths, outer[index].profile * joint.shape[1]
            for partner in range(reach[index]):
                orders = 2.0 if mirrored and partner != index else 1.0
                cell = first_cell + inner[partner].profile
                term = orders * paths * inner[partner].paths
                store(joint, cell, load(joint, cell) + term * load(outcomes, rows[pair]))
                pair += np.uint64(1)
        stop, done = start, done + np.int64(pair)
    return stop


@device
def _row(table: OutcomeTable, key: int) -> int:
    """The multiset's row. A new one gets the next, for the caller to fill."""
    slots = table.slots
    mask = np.uint64(len(slots) - 1)
    slot = scatter(key) & mask
    while slots[slot, 0] != key:
        if slots[slot, 0]:
            slot = (slot + np.uint64(1)) & mask
        else:
            row = table.used[0]
            slots[slot, 0], slots[slot, 1], table.keys[row], table.used[0] = key, row, key, row + 1
    return slots[slot, 1]
