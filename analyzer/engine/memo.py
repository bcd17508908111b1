"""The memo table for one shoe and one dealer, filled by the kernels."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engine import kernels
from analyzer.engine.dealer_tree import LEVELS, RANK_GROUPS, dealer_tree
from analyzer.engine.layout import Layout, Reach, layout_for
from analyzer.engine.weights import TIE, Weighted, Weights, shoe_weights, up_card_weights
from analyzer.game import hands
from analyzer.game.cards import RANKS
from analyzer.game.playbook import ORIGINS
from analyzer.game.rules import Rules
from analyzer.game.shoe import Shoe
from analyzer.support.parallel import in_threads, job_count

Hits = NDArray[np.uint16]

_DRAW = hands.DRAW.astype(np.uint16)


class Dealer(NamedTuple):
    """The only rules that change what standing returns."""

    hits_soft_17: bool
    pushes_on_22: bool

    @classmethod
    def of(cls, rules: Rules) -> "Dealer":
        return cls(rules.dealer_hits_soft_17, rules.dealer_22 == "push")


class Sums(NamedTuple):
    """Weighted figures for some states, each [other, state, up]."""

    stand: Weighted
    hit: Weighted
    one_card: Weighted
    """What one bet returns by standing, by hitting and playing on, and by drawing one card."""
    clear: Weighted
    blackjack: Weighted
    """The weight of the position without, and with, a dealer blackjack."""
    hits: Hits
    """The decisions that were followed, as in HandPlay."""


class Memo:
    """What every state returns by standing. Any rules with this dealer and reach can use it."""

    def __init__(
        self, shoe: Shoe, dealer: Dealer, reach: Reach, jobs: int | None = None, modulus: int = 0
    ) -> None:
        self.shoe, self.dealer, self.reach = shoe, dealer, reach
        self.layout = layout_for(reach)
        self.weights = shoe_weights(shoe)
        self.jobs = job_count(jobs)
        # One hand's table is filled sooner than threads start.
        self._threads = min(self.jobs, len(self.layout.states.other))
        self._stand_returns = self._fill(modulus)
        self._optimal: Sums | None = None
        self._latest: Sums | None = None

    def two_card_sums(self, hits: Hits | None = None) -> Sums:
        """Sums for the layout's two-card states. The optimal and the latest ones are kept."""
        if hits is None:
            self._optimal = self._optimal or self.sums(self.layout.two_card_states)
            return self._optimal
        if self._latest is None or not (self._latest.hits == hits).all():
            self._latest = self.sums(self.layout.two_card_states, hits)
        return self._latest

    def sums(self, states: NDArray[np.integer], hits: Hits | None = None) -> Sums:
        """Sums for distinct states, playing on by `hits`, or else optimally."""
        returns, followed = self.returns(states, hits)
        return Sums(*returns, *state_weights(self.layout, self.weights, states), followed)

    def returns(
        self, states: NDArray[np.integer], hits: Hits | None
    ) -> tuple[kernels.Returns, Hits]:
        every = self.layout.states
        others = len(every.other)
        slot = np.full(states.max() + 1, -1, dtype=np.int32)
        slot[states] = np.arange(len(states))
        if hits is None:
            slot = np.pad(slot, (0, max(0, self.layout.deciding - len(slot))), constant_values=-1)
        followed = np.zeros((others, ORIGINS, len(hands.HANDS)), dtype=np.uint16)
        if hits is not None:
            followed[:] = hits
        tie = TIE * np.array([self.shoe.counts]) / self.shoe.size
        deciding = self.layout.deciding if hits is None else 0
        chooser = kernels.Chooser(followed, deciding, self.weights.ways, self.weights.by_size, tie)
        out = kernels.Returns(*np.empty((3, others, len(states), RANKS)))

        def fill(first: int) -> None:
            played = np.empty((len(hands.HANDS), RANKS))
            rows = np.empty(len(hands.HANDS), dtype=np.uint32)
            for other in range(first, others, self._threads):
                kernels.fill_hand_returns(
                    every, _DRAW, self._stand_returns, chooser, slot, other, played, rows, out
                )

        list(in_threads(fill, range(self._threads), self._threads))
        return out, followed

    def _fill(self, modulus: int) -> NDArray[np.float64]:
        tree, dealer_parts = dealer_tree(self.dealer.hits_soft_17)
        multisets = self.layout.multisets
        weights = shoe_weights(self.shoe, exact=True) if modulus else self.weights
        factors = _factors(weights, self.layout.parts, dealer_parts, modulus)
        lost_to_22 = float(self.dealer.pushes_on_22)
        returns = np.empty((multisets.first_row[-1], RANKS))

        def fill(span: tuple[int, int]) -> None:
            nodes = np.empty((tree.level_start[-1], RANKS))
            nodes[: len(tree.leaves)] = tree.leaves
            kernels.fill_stand_returns(
                tree, multisets, factors, lost_to_22, float(modulus), *span, nodes, returns
            )

        cuts = np.linspace(0, len(multisets.part), 4 * self._threads - 2, dtype=int).tolist()
        list(in_threads(fill, pairwise(cuts), self._threads))
        return returns


def state_weights(
    layout: Layout, weights: Weights, states: NDArray[np.integer]
) -> tuple[Weighted, Weighted]:
    """[other, state, up]: the weight without, and with, a dealer blackjack."""
    return up_card_weights(weights, layout.states.other[:, None] + layout.states.removed[states])


def _factors(
    weights: Weights,
    player_parts: list[NDArray[np.integer]],
    dealer_parts: list[NDArray[np.integer]],
    modulus: int,
) -> NDArray[np.float64]:
    """[level, the player's part, the dealer's part]: that level's factor of W."""
    ladders = np.vstack([weights.by_size, weights.ways])
    if modulus:
        ladders = (ladders % modulus).astype(float)
    factors = np.ones((LEVELS, max(map(len, player_parts)), max(map(len, dealer_parts))))
    for level, group in enumerate([[-1], *RANK_GROUPS]):
        player, dealer = player_parts[level], dealer_parts[level]
        product = factors[level, : len(player), : len(dealer)]
        for column, rank in enumerate(group):
            product *= ladders[1 + rank][player[:, None, column] + dealer[:, column]]
            if modulus:
                product %= modulus
    return factors
