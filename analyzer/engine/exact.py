"""True fractions: the same kernels run modulo primes, and the integers put back together.

Every weighted value is an integer over one falling factorial of the shoe's size. Floats only
propose the hit-or-stand decisions; any with a small margin is settled on the exact integers,
and every other decision is made on them from the start.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from sympy import prevprime
from sympy.ntheory.modular import crt1

from analyzer.engine.evaluator import Choices, Evaluator, solve_round
from analyzer.engine.memo import Hits, Memo, Sums, state_weights
from analyzer.engine.weights import Weighted, shoe_weights
from analyzer.game.hands import TWO_CARD_HANDS
from analyzer.game.rules import Rules
from analyzer.game.strategy import OPTIMAL, Strategy
from analyzer.support.parallel import Progress, no_progress

CLOSE = 1e-9
"""A margin, in bets, far above both rounding and a tie: any smaller one is checked."""
_PRIME_LIMIT = 2**22


def exact_ev(
    evaluator: Evaluator, strategy: Strategy = OPTIMAL, progress: Progress = no_progress
) -> Fraction:
    rules, memo = evaluator.rules, evaluator.memo
    choices = Choices.of(strategy, rules)
    hits = choices.hands.hits if choices.hands else None
    sums = exact_sums(rules, memo, memo.layout.two_card_states, hits, progress)
    totals = solve_round(rules, sums, choices).totals
    return Fraction(totals.net.sum(), rules.starting_hands * totals.weight.sum())


def exact_sums(
    rules: Rules,
    memo: Memo,
    states: NDArray[np.integer],
    hits: Hits | None = None,
    progress: Progress = no_progress,
) -> Sums:
    """What `memo.sums` gives, in integers that halves and the blackjack's odds divide."""
    weights = shoe_weights(memo.shoe, exact=True)
    # No return or margin is larger in size than twice the common denominator.
    primes = _primes_beyond(4 * weights.by_size[0])
    close = np.empty((3, 0), dtype=np.int64)
    if hits is None:
        hits, close = _close_decisions(memo)
    other, state, up = close
    asked = np.union1d(states, state)
    wanted, checked = np.searchsorted(asked, states), (other, np.searchsorted(asked, state), up)
    decision = other, memo.layout.states.origin[state], memo.layout.states.hand[state]
    bit = (1 << up).astype(np.uint16)

    while True:
        returns, margins = [], []
        for done, prime in enumerate(primes):
            progress("Exact fraction", done / len(primes))
            modular = Memo(memo.shoe, memo.dealer, memo.reach, memo.jobs, prime)
            residues, _ = modular.returns(asked, hits)
            returns.append(np.stack([each[:, wanted] for each in residues]))
            margins.append(residues.hit[checked] - residues.stand[checked])
        wrong = (_combine(margins, primes) > 0) != (hits[decision] & bit > 0)
        if not wrong.any():
            break
        # Mending a decision changes only the hands that draw to it, so this settles.
        np.bitwise_xor.at(hits, decision, bit * wrong)

    unit = 2 * rules.blackjack_pays.denominator
    stand, hit, one_card = unit * _combine(returns, primes)
    clear, blackjack = state_weights(memo.layout, weights, states)
    return Sums(stand, hit, one_card, unit * clear, unit * blackjack, hits)


def _close_decisions(memo: Memo) -> tuple[Hits, NDArray[np.int64]]:
    """The floating-point decisions, and the [other, state, up] of those that might be wrong."""
    layout = memo.layout
    sums = memo.sums(np.arange(layout.deciding))
    deciding = (layout.states.draws > 0) & (layout.states.hand >= TWO_CARD_HANDS)
    close = np.abs(sums.hit - sums.stand) < CLOSE * (sums.clear + sums.blackjack)
    return sums.hits, np.array(np.nonzero(close & deciding[: layout.deciding, None]))


def _primes_beyond(bound: int) -> list[int]:
    primes, product = [_PRIME_LIMIT], 1
    while product <= bound:
        primes.append(int(prevprime(primes[-1])))
        product *= primes[-1]
    return primes[1:]


def _combine(residues: Sequence[NDArray[np.float64]], primes: Sequence[int]) -> Weighted:
    """The integers of least size that have these residues, by Chinese remaindering."""
    product, cofactors, inverses = crt1(primes)
    reduced = np.stack([r.astype(np.int64) % p for r, p in zip(residues, primes, strict=True)], -1)
    basis = np.array([int(c * i) for c, i in zip(cofactors, inverses, strict=True)], dtype=object)
    half = int(product) // 2
    combined = np.zeros(reduced.shape[:-1], dtype=object)
    nonzero = reduced.any(axis=-1)
    combined[nonzero] = (reduced[nonzero].astype(object) @ basis + half) % int(product) - half
    return combined
