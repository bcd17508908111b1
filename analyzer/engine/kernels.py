"""The two compiled passes: what standing returns, and what drawing returns.

A *return* is what comes back for one bet, stake included, times the weight W of the player's
cards and the up card. A bust and a dealer blackjack both return nothing, so returns are the
same whenever the dealer peeks.

With a modulus the inputs are residues below 2**22, and every float here is an exact integer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.dealer_tree import LEVELS, ROOTS, DealerTree
from analyzer.engine.lanes import floor, greater, load, prefetch, select, splat, store
from analyzer.engine.layout import STANDING_CLASSES, Multisets, States
from analyzer.game.cards import RANKS
from analyzer.support.jit import kernel

Floats = NDArray[np.float64]

_LOOK_AHEAD = np.uint64(16)


@kernel
def fill_stand_returns(
    tree: DealerTree,
    multisets: Multisets,
    factors: Floats,  # [level, the multiset's part, the dealer's part]
    lost_to_22: float,  # 1 if a dealer 22 pushes, 0 if it busts
    modulus: float,  # 0 for none
    start: int,
    stop: int,
    nodes: Floats,  # [node, up]: scratch, with the leaves filled in
    returns: Floats,  # [row, up]: the result
) -> None:
    """node = Σ factor × child, from the leaves up to the weight P of each outcome. Then

    return(t) = 2 P(no blackjack) − 2 P(t < dealer ≤ 21) − P(dealer = t) − P(a 22 that pushes).
    """
    level_start, first_child, part = tree.level_start, tree.first_child, tree.part
    root = len(nodes) - ROOTS
    for multiset in range(np.uint64(start), np.uint64(stop)):
        changed = multisets.first_change[multiset] if multiset > start else np.uint8(0)
        for level in range(np.uint64(changed), np.uint64(LEVELS)):
            ours = multisets.part[multiset, level]
            for node in range(level_start[level], level_start[level + np.uint64(1)]):
                total = splat(0.0)
                for child in range(first_child[node], first_child[node + np.uint32(1)]):
                    total += factors[level, ours, part[child]] * load(nodes, child)
                if modulus:
                    total -= modulus * floor(1 / modulus * total)
                store(nodes, node, total)

        row = multisets.first_row[multiset + np.uint64(1)] + 0
        unbeaten = 2.0 * load(nodes, root + 6) - lost_to_22 * load(nodes, root + 5)
        for standing in range(STANDING_CLASSES - 1, -1, -1):
            tied = load(nodes, root + standing - 1) if standing else splat(0.0)
            if multisets.classes[multiset] >> standing & 1:
                row -= 1
                store(returns, row, unbeaten - tied)
            unbeaten -= 2.0 * tied


class Chooser(NamedTuple):
    """Who decides between hitting and standing."""

    hits: NDArray[np.uint16]
    """[other, origin, hand]: bit `up` is set to hit."""
    deciding: int
    """States before this one take the better action and record it; the rest read `hits`."""
    ways: Floats
    """[rank, k] and"""
    by_size: Floats
    """[k]: the factors of W."""
    tie: Floats
    """[1, up]: the margin, per unit of W, that still counts as a tie."""


class Returns(NamedTuple):
    """Each is [other, slot, up]."""

    stand: Floats
    hit: Floats
    one_card: Floats
    """Drawing exactly one card, as a double does. For two-card hands only."""


@kernel
def fill_hand_returns(
    states: States,
    draw: NDArray[np.uint16],  # [hand, rank]: the hand after drawing
    stand_returns: Floats,  # [row, up]
    chooser: Chooser,
    slot: NDArray[np.int32],  # [state]: where its returns go in `out`, or -1
    other: int,
    played: Floats,  # [hand, up]: scratch
    rows: NDArray[np.uint32],  # [hand]: scratch
    out: Returns,
) -> None:
    """hit(hand) = Σ played(hand + card), where played is the chosen one of hit and stand."""
    slots = out.stand.shape[1]
    facing, last = np.uint64(other), np.uint64(len(slot) - 1)
    for state in range(np.uint64(len(slot))):
        hand, origin, draws = states.hand[state], states.origin[state], states.draws[state]
        prefetch(stand_returns, states.row[facing, min(state + _LOOK_AHEAD, last)])
        rows[hand] = states.row[facing, state]
        stand = load(stand_returns, rows[hand])
        hit = splat(0.0)
        for card in range(np.uint64(draws)):
            hit += load(played, draw[hand, card])

        if state < chooser.deciding and draws:
            weight, size = 1.0, np.uint64(0)
            for rank in range(RANKS):
                count = np.uint64(states.removed[state, rank] + states.other[facing, rank])
                weight *= chooser.ways[rank, count]
                size += count
            tie = weight * chooser.by_size[size] * load(chooser.tie, 0)
            chooser.hits[facing, origin, hand] = greater(hit - stand, tie)
        store(played, hand, select(chooser.hits[facing, origin, hand], hit, stand))

        if slot[state] >= 0:
            one_card = splat(0.0)
            for card in range(np.uint64(draws)):
                one_card += load(stand_returns, rows[draw[hand, card]])
            store(out.stand, other * slots + slot[state], stand)
            store(out.hit, other * slots + slot[state], hit)
            store(out.one_card, other * slots + slot[state], one_card)
