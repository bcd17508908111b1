"""Each action on each starting hand: what it is worth, and which one is taken.

Everything is a weighted net in one hand's bets (see `weights`), in floats or exact integers.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.memo import Sums
from analyzer.engine.splits import split_terms
from analyzer.engine.weights import Weighted, exceeds, scaled
from analyzer.game import hands
from analyzer.game.cards import RANKS
from analyzer.game.hands import BLACKJACK, TWO_CARD_HANDS, Action
from analyzer.game.playbook import HandPlay
from analyzer.game.rules import Rules

HALF = Fraction(1, 2)


class StartingHands(NamedTuple):
    """Arrays are [other, two-card hand, up] unless they say otherwise."""

    actions: Weighted
    """[action, other, hand, up]: the net once any peek has passed; meaningless if illegal.
    A blackjack is valued as dealt and kept."""
    live: Weighted
    """The weight that `actions` are conditional on."""
    switched_blackjack: Weighted
    """[other, up]: what replaces `actions` for an ace and a ten made by switching."""
    kept: Weighted
    moved: Weighted
    """The net of the action taken, as it looks at the switch: as dealt, and after switching."""
    known: Weighted
    """The weight that `kept` and `moved` are conditional on."""
    ended: Weighted
    """The net of the hand as dealt, in rounds that a peek ends before the switch."""
    clear: Weighted
    blackjack: Weighted
    """The weight without, and with, a dealer blackjack."""
    added_wager: Weighted
    """What doubles and splits add to the stake."""
    play: HandPlay


def peeks(rules: Rules, *timings: str) -> NDArray[np.bool_]:
    """[up]: whether the dealer peeks at one of these times."""
    return np.array([rules.peek_under(up) in timings for up in range(RANKS)])


def surrenders_early(rules: Rules) -> NDArray[np.bool_]:
    """[up]: whether a surrender escapes a dealer blackjack."""
    return np.array([rules.surrender_against(up) == "early" for up in range(RANKS)])


def drawing_actions(rules: Rules, sums: Sums) -> tuple[Weighted, Weighted]:
    """The nets [stand, hit or double; other; state; up], and the weight that they rest on."""
    live = sums.clear + sums.blackjack * peeks(rules, "never")
    return np.stack([sums.stand - live, sums.hit - live, 2 * (sums.one_card - live)]), live


def value_starting_hands(rules: Rules, sums: Sums, play: HandPlay | None) -> StartingHands:
    """From the sums of the two-card states. With no `play`, every choice is the best one."""
    nets, every_live = drawing_actions(rules, sums)
    split, split_wager, after_split = _splits(rules, nets, every_live, play)
    live, clear, blackjack = (
        each[:, :TWO_CARD_HANDS] for each in (every_live, sums.clear, sums.blackjack)
    )
    early = surrenders_early(rules)
    actions = np.zeros((len(Action), *live.shape), dtype=live.dtype)
    actions[: Action.SPLIT] = nets[:, :, :TWO_CARD_HANDS]
    actions[Action.SPLIT][:, hands.PAIRS] = split
    actions[Action.SURRENDER] = scaled(np.where(early, live, clear), HALF) - live

    # What each hand wins against a dealer blackjack that a peek finds, as dealt and as switched.
    at_peek = -blackjack
    paid = scaled(blackjack[:, BLACKJACK], rules.blackjack_pays * rules.natural_always_wins)
    at_peek[:, BLACKJACK] = paid
    natural = scaled(clear[:, BLACKJACK], rules.blackjack_pays)
    counts_as_21 = rules.switched_blackjack == "21"
    switched_blackjack = actions[Action.STAND, :, BLACKJACK].copy() if counts_as_21 else natural
    actions[Action.STAND, :, BLACKJACK] = natural + paid * peeks(rules, "never")

    late_peek = peeks(rules, "after-switch")
    known = live + blackjack * late_peek
    at_switch = actions + at_peek * late_peek
    at_switch[Action.SURRENDER][..., early] = -scaled(known[..., early], HALF)
    legal = hands.legal_first_actions(rules)
    first, kept = _choose(at_switch, legal, known, play.first if play else None)
    moved = kept.copy()
    moved[:, BLACKJACK] = switched_blackjack - blackjack[:, BLACKJACK] * (late_peek & counts_as_21)

    added_wager = live * (first == Action.DOUBLE)
    splits = first[:, hands.PAIRS] == Action.SPLIT
    added_wager[:, hands.PAIRS] += (split_wager - live[:, hands.PAIRS]) * splits
    return StartingHands(
        actions=actions,
        live=live,
        switched_blackjack=switched_blackjack,
        kept=kept,
        moved=moved,
        known=known,
        ended=at_peek * peeks(rules, "before-switch"),
        clear=clear,
        blackjack=blackjack,
        added_wager=added_wager,
        play=HandPlay(first, after_split, sums.hits),
    )


def _splits(
    rules: Rules, nets: Weighted, live: Weighted, play: HandPlay | None
) -> tuple[Weighted, Weighted, NDArray[np.int8]]:
    """Each split's net and whole wager, [other, pair, up], and how its hands are played."""
    others = len(live)
    if rules.split_hands == 1:
        nothing = np.zeros((others, RANKS, RANKS), dtype=live.dtype)
        return nothing, nothing, np.zeros((others, RANKS, RANKS, RANKS), dtype=np.int8)

    depth = len(split_terms(rules.split_hands))
    times = np.zeros((depth, RANKS, RANKS, 1), dtype=live.dtype)
    for pair in range(RANKS):
        for k, (unpaired, paired) in enumerate(split_terms(rules.most_hands(pair))):
            times[k, pair] = unpaired
            times[k, pair, pair] = paired

    # From here the axes are [other, k, pair, second card, up].
    shape = (others, depth, RANKS, RANKS, RANKS)
    span = slice(TWO_CARD_HANDS, TWO_CARD_HANDS + depth * RANKS * RANKS)
    nets, live = nets[:, :, span].reshape(3, *shape), live[:, span].reshape(shape)
    legal = hands.legal_split_actions(rules)[..., None]
    taken, _ = _choose(nets[:, :, 0], legal, live[:, 0], play.after_split if play else None)
    hits, doubles = taken[:, None] == Action.HIT, taken[:, None] == Action.DOUBLE
    net = np.where(doubles, nets[Action.DOUBLE], np.where(hits, nets[Action.HIT], nets[0]))
    wager = live + live * doubles
    return (net * times).sum(axis=(1, 3)), (wager * times).sum(axis=(1, 3)), taken


def _choose(
    values: Weighted, legal: NDArray[np.bool_], weight: Weighted, given: NDArray[np.int8] | None
) -> tuple[NDArray[np.int8], Weighted]:
    """The given action, or else the best with ties to the earliest, and its value."""
    taken, best = np.zeros(weight.shape, dtype=np.int8), values[0].copy()
    for action in range(1, len(values)):
        if given is None:
            better = legal[action] & exceeds(values[action], best, weight)
        else:
            better = given == action
        np.copyto(taken, action, where=better)
        np.copyto(best, values[action], where=better)
    return taken, best
