"""The chance of drawing a multiset K of cards in one given order.

    W(K) = product over ranks of n↓K[rank], divided by N↓|K|

Here n is the rank's count, N the shoe's size and ↓ the falling factorial. The fast engine
carries every value multiplied by W of the cards behind it, so that drawing a card is a plain
sum and an impossible multiset is exactly zero. Nothing is divided until it is shown.

Weighted arrays hold floats, or Python integers over one common denominator for exact results.
"""

from fractions import Fraction
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.game.cards import ACE, RANKS, TEN
from analyzer.game.shoe import Shoe

Weighted = NDArray[Any]

MOST_CARDS = 42
"""More than one hand, the other hand's two cards, five pair cards and the dealer can hold."""
TIE = 1e-13
"""Floating-point values this close, in bets, count as equal."""


class Weights(NamedTuple):
    """The factors of W for one shoe."""

    left: Weighted
    """[rank, k]: cards of the rank that are left once k of them are out."""
    ways: Weighted
    """[rank, k]: n↓k."""
    size_left: Weighted
    """[k]: cards that are left once k are out."""
    by_size: Weighted
    """[k]: 1 / N↓k, or for integers that times the common denominator, by_size[0]."""


def shoe_weights(shoe: Shoe, *, exact: bool = False) -> Weights:
    step = 0 if shoe.infinite else 1
    left = [[max(count - step * k, 0) for k in range(MOST_CARDS)] for count in shoe.counts]
    ways = [list(accumulate(row[:-1], mul, initial=1)) for row in left]
    # Past the shoe's size `ways` is zero, so any non-zero divisor will do.
    size_left = [max(shoe.size - step * k, 1) for k in range(MOST_CARDS)]
    orders = list(accumulate(size_left[:-1], mul, initial=1))
    by_size = [orders[-1] // count if exact else 1 / count for count in orders]
    kind = object if exact else float
    return Weights(*(np.array(table, dtype=kind) for table in (left, ways, size_left, by_size)))


def up_card_weights(weights: Weights, removed: NDArray[np.integer]) -> tuple[Weighted, Weighted]:
    """For counts [..., rank], W with an up card [..., up]: without, and with, dealer blackjack."""
    ranks = np.arange(RANKS)
    size = removed.sum(axis=-1, keepdims=True)
    left = weights.left[ranks, removed]
    ways = weights.ways[ranks, removed].prod(axis=-1, keepdims=True)
    with_up = ways * weights.by_size[size + 2] * left
    completing = np.zeros_like(left)
    completing[..., [ACE, TEN]] = left[..., [TEN, ACE]]
    return with_up * (weights.size_left[size + 1] - completing), with_up * completing


def scaled(values: Weighted, ratio: Fraction) -> Weighted:
    """`values` times `ratio`. Exact weights carry every denominator that the rules can bring."""
    if values.dtype == object:
        return values * ratio.numerator // ratio.denominator
    return values * float(ratio)


def exceeds(values: Weighted, others: Weighted, weight: Weighted) -> NDArray[np.bool_]:
    """Where `values` are greater by more than a tie."""
    return values > others if values.dtype == object else values - others > TIE * weight


def conditional(values: Weighted, weight: Weighted) -> NDArray[np.float64]:
    """Floating-point values given the event that weighs them, and 0 where it cannot happen."""
    shape = np.broadcast_shapes(values.shape, weight.shape)
    return np.divide(values, weight, out=np.zeros(shape), where=weight > 0)
