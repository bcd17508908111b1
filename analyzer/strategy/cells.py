"""What changing one cell of a chart is worth, exactly."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.evaluator import Choices, Evaluator
from analyzer.engine.weights import conditional
from analyzer.game import hands
from analyzer.game.cards import RANK_NAMES, RANKS, UP_CARDS
from analyzer.game.chart import CHART_ROWS, CODES, PAIR_ROWS, TOTAL_ROW, Chart
from analyzer.game.hands import TWO_CARD_HANDS, Action
from analyzer.game.playbook import HandPlay
from analyzer.game.rules import Rules
from analyzer.game.shoe import Shoe
from analyzer.game.strategy import Strategy
from analyzer.strategy.holdings import comparable_actions, starting_orders
from analyzer.support.parallel import Progress, no_progress

Table = NDArray[np.float64]
"""[row of CHART_ROWS, code of CODE_NAMES, up], with −inf for a code that is not on offer."""

CODE_NAMES = tuple(CODES)
NOISE = 1e-15
"""A change in ev this small is floating-point rounding."""
EVERY_ROW = range(len(CHART_ROWS))

_ACTION, _FALLBACK = np.array(list(CODES.values())).T
_IS_PAIR_ROW = np.isin(CHART_ROWS, PAIR_ROWS)


@dataclass(frozen=True)
class WrongCell:
    hand: str
    up: str
    code: str
    better: str
    cost: float
    """What the ev gains if this cell alone is corrected."""


def first_rows(rules: Rules) -> NDArray[np.int64]:
    """[two-card hand]: the row that its first decision reads. Blackjack's is past the end."""
    rows = TOTAL_ROW[:TWO_CARD_HANDS].copy()
    if rules.split_hands > 1:
        rows[hands.PAIRS] = [CHART_ROWS.index(f"pair {name}") for name in RANK_NAMES]
    return rows


def rough_scores(evaluator: Evaluator) -> Table:
    """What each code earns on its row's two-card hands, if optimal play follows.

    This starts the search, and settles ties, so that cells which never arise make sense too.
    Where the shoe lacks the cards, the scores are those of infinite decks.
    """
    rules, solution = evaluator.rules, evaluator.solve()
    members = first_rows(rules) == np.array(EVERY_ROW)[:, None]
    only_split_hands = ~members.any(axis=1) & ~_IS_PAIR_ROW
    members[only_split_hands] = (
        TOTAL_ROW[:TWO_CARD_HANDS] == np.flatnonzero(only_split_hands)[:, None]
    )

    orders = starting_orders(solution)
    weight = members @ (solution.hands.live * orders).sum(axis=0)
    values = conditional(members @ (comparable_actions(solution) * orders).sum(axis=1), weight)
    values[Action.DOUBLE :, only_split_hands] = -2
    scores = (values[_ACTION] + values[_FALLBACK] / 1000).swapaxes(0, 1)

    full = Shoe.of_decks("infinite")
    if evaluator.shoe != full and not weight[members.any(axis=1)].all():
        scores = np.where(weight[:, None] > 0, scores, rough_scores(Evaluator.of(rules, full)))

    legal = members @ hands.legal_first_actions(rules)
    offered = (legal[_ACTION] & legal[_FALLBACK]).swapaxes(0, 1)
    offered[np.ix_(~_IS_PAIR_ROW, _FALLBACK == Action.SPLIT)] = False
    return np.where(offered, scores, -np.inf)


def code_gains(
    evaluator: Evaluator,
    strategy: Strategy,
    scores: Table,
    rows: Iterable[int] = EVERY_ROW,
    progress: Progress = no_progress,
) -> Table:
    """What the ev gains if one cell of the strategy's chart, in `rows`, takes another code.

    Up cards do not affect each other, so one solution prices a code for a whole row.
    """
    assert strategy.chart
    rules, cells = evaluator.rules, strategy.chart.cells
    choices = Choices.of(strategy, rules)
    current = evaluator.solve(choices).ev_by_up
    offered = np.isfinite(scores)

    trials: dict[tuple[bytes, ...], list[tuple[int, int]]] = defaultdict(list)
    plays: dict[tuple[bytes, ...], HandPlay] = {}
    for row in rows:
        for code in np.flatnonzero(offered[row].any(axis=1)):
            changed = Chart((*cells[:row], (CODE_NAMES[code],) * RANKS, *cells[row + 1 :]))
            play = changed.hand_play(rules)
            key = (play.hits.tobytes(), play.first.tobytes(), play.after_split.tobytes())
            trials[key].append((row, code))
            plays[key] = play

    gains = np.full(scores.shape, -np.inf)
    # Sorted, trials with the same hits are neighbours, and share the evaluator's costly pass.
    for done, key in enumerate(sorted(trials)):
        progress("Trying every code in every cell", done / len(trials))
        gain = evaluator.solve(choices._replace(hands=plays[key])).ev_by_up - current
        for trial in trials[key]:
            gains[trial] = np.where(offered[trial], gain, -np.inf)
    return gains


def best_codes(gains: Table, scores: Table) -> NDArray[np.int64]:
    """[row, up]: the code that gains most, and among equals the one that scores best."""
    equal = gains >= gains.max(axis=1, keepdims=True) - NOISE
    return np.where(equal, scores, -np.inf).argmax(axis=1)


def wrong_cells(evaluator: Evaluator, strategy: Strategy) -> tuple[WrongCell, ...]:
    """The cells of the strategy's chart that another code would better, costliest first."""
    if strategy.chart is None:
        return ()
    scores = rough_scores(evaluator)
    gains = code_gains(evaluator, strategy, scores)
    better, cost = best_codes(gains, scores), gains.max(axis=1)
    wrong = [
        WrongCell(
            name, RANK_NAMES[up], codes[up], CODE_NAMES[better[row, up]], float(cost[row, up])
        )
        for row, (name, codes) in enumerate(zip(CHART_ROWS, strategy.chart.cells, strict=True))
        for up in UP_CARDS
        if cost[row, up] > NOISE
    ]
    return tuple(sorted(wrong, key=lambda cell: -cell.cost))
