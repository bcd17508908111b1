"""The memo table, laid out in advance. It does not depend on the shoe.

A *state* is a hand in a context: unsplit, or split from a pair with the twin and k more pair
cards out of the shoe. With the other starting hand, a state gives a multiset of removed cards.
Many states give the same multiset, and share its dealer probabilities.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.dealer_tree import distinct_parts
from analyzer.game import hands
from analyzer.game.cards import ACE, RANKS
from analyzer.game.playbook import ORIGINS, UNSPLIT
from analyzer.game.rules import Rules
from analyzer.support.cache import disk_cached

STANDING_CLASSES = 6
"""Totals that the dealer can tell apart: up to 16, then 17 to 21."""


class Reach(NamedTuple):
    """How much of the memo table a game needs."""

    two_hands: bool
    depth: int
    """Contexts for each pair rank: k runs from 0 to depth - 1."""
    split_aces_draw: bool

    @classmethod
    def of(cls, games: Iterable[Rules]) -> Self:
        """The least that serves all these games, which agree on the number of hands."""
        rules = list(games)
        depth = max(0, *(2 * each.split_hands - 3 for each in rules))
        aces_draw = depth > 0 and any(each.hit_split_aces for each in rules)
        return cls(rules[0].starting_hands == 2, depth, aces_draw)

    def covers(self, rules: Rules) -> bool:
        needed = self.of([rules])
        return self.two_hands == needed.two_hands and self == tuple(map(max, self, needed))


class States(NamedTuple):
    """States by context, each after the states that it can draw to."""

    hand: NDArray[np.uint16]
    """[state]"""
    origin: NDArray[np.uint8]
    """[state]: whose hit-or-stand decisions it follows."""
    draws: NDArray[np.uint8]
    """[state]: how many ranks, from the ace up, it may draw without busting."""
    removed: NDArray[np.uint8]
    """[state, rank]: its cards, and the pair cards that are out."""
    other: NDArray[np.uint8]
    """[other, rank]: the other starting hand's cards."""
    row: NDArray[np.uint32]
    """[other, state]: its row in the table of stand returns."""


class Multisets(NamedTuple):
    """The distinct multisets, sorted so that neighbours share the dealer tree's lower levels."""

    part: NDArray[np.uint16]
    """[multiset, level]: its place among that level's distinct parts."""
    first_change: NDArray[np.uint8]
    """[multiset]: the first level at which it differs from the one before."""
    classes: NDArray[np.uint8]
    """[multiset]: a bit for each standing class that has a row."""
    first_row: NDArray[np.uint32]
    """[multiset + 1]"""


class Layout(NamedTuple):
    states: States
    state_of: NDArray[np.int32]
    """[context, hand]: the state, or -1. Context 1 + 10 k + pair; the first 11 are the origins."""
    deciding: int
    """The states before this one have k = 0; the rest follow their decisions."""
    two_card_states: NDArray[np.int32]
    """The 55 starting hands, then the split hands as [k, pair, second card], flattened."""
    multisets: Multisets
    parts: list[NDArray[np.integer]]
    """[level]: the multisets' distinct parts."""


@disk_cached
def layout_for(reach: Reach) -> Layout:
    pips = hands.COUNTS @ np.arange(1, RANKS + 1)
    high_first = np.argsort(-pips, kind="stable")
    card = np.eye(RANKS, dtype=np.int64)
    members, origins, out = [high_first], [UNSPLIT], [0 * card[0]]
    for k in range(reach.depth):
        for pair in range(RANKS):
            held = high_first[hands.COUNTS[high_first, pair] > 0]
            stops = pair == ACE and not reach.split_aces_draw
            members.append(held[held < hands.TWO_CARD_HANDS] if stops else held)
            origins.append(1 + pair)
            out.append((1 + k) * card[pair])

    hand = np.concatenate(members)
    context = np.repeat(np.arange(len(members)), [len(each) for each in members])
    origin = np.array(origins)[context]
    stopped = (hands.TOTAL[hand] == 21) | ((origin == 1 + ACE) & (not reach.split_aces_draw))
    draws = np.where(stopped, 0, np.minimum(21 - pips[hand], RANKS))
    removed = hands.COUNTS[hand] + np.array(out)[context]
    other = hands.COUNTS[: hands.TWO_CARD_HANDS] if reach.two_hands else 0 * card[:1]
    row, multisets, parts = _index_multisets(other, removed, np.maximum(hands.TOTAL[hand] - 16, 0))

    state_of = np.full((len(members), len(hands.HANDS)), -1, dtype=np.int32)
    state_of[context, hand] = np.arange(len(hand))
    split = [state_of[at, hands.TWO_CARDS[origins[at] - 1]] for at in range(1, len(members))]
    two_cards = np.concatenate([state_of[UNSPLIT, : hands.TWO_CARD_HANDS], *split])
    origin, draws, removed, other = (x.astype(np.uint8) for x in (origin, draws, removed, other))
    states = States(hand.astype(np.uint16), origin, draws, removed, other, row)
    return Layout(states, state_of, int((context < ORIGINS).sum()), two_cards, multisets, parts)


def _index_multisets(
    other: NDArray[np.int64], removed: NDArray[np.int64], standing_class: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], Multisets, list[NDArray[np.integer]]]:
    # Five bits a rank, ace highest, under the size: sorted keys are in the dealer tree's order.
    shifts = 5 * np.arange(RANKS)[::-1] + 3
    place = (1 << shifts) + (1 << 53)
    keys = (other @ place)[:, None] + removed @ place + standing_class
    row_keys, row = np.unique(keys, return_inverse=True)
    multiset_keys, first_row = np.unique(row_keys & ~7, return_index=True)
    parts, part = distinct_parts(multiset_keys[:, None] >> shifts & 31)
    multisets = Multisets(
        part.astype(np.uint16),
        np.append(0, (part[1:] != part[:-1]).argmax(axis=1)).astype(np.uint8),
        np.add.reduceat(1 << (row_keys & 7), first_row).astype(np.uint8),
        np.append(first_row, len(row_keys)).astype(np.uint32),
    )
    return row.reshape(keys.shape).astype(np.uint32), multisets, parts
