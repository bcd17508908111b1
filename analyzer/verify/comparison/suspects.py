"""The single mistakes that a simulator may have made, each with the return it would then see."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from analyzer.engine.evaluator import Choices, Evaluator, Solution
from analyzer.engine.memo import Dealer
from analyzer.game.rule_values import spelled
from analyzer.game.rules import Rules
from analyzer.game.shoe import Shoe
from analyzer.game.strategy import Strategy
from analyzer.strategy.basic import basic_chart
from analyzer.support.errors import InputError
from analyzer.support.parallel import Progress
from analyzer.verify.comparison.expected import Return, Returns, exact_returns

_PEEKS = {
    "before-switch": "the dealer checking under {} before the switch",
    "after-switch": "the dealer checking under {} after the switch",
    "never": "the dealer not checking under {}",
}
RULE_CHANGES: dict[str, dict[str, str]] = {
    "dealer_hits_soft_17": {
        "false": "the dealer standing on soft 17",
        "true": "the dealer hitting soft 17",
    },
    "dealer_22": {"bust": "a dealer 22 counting as a bust", "push": "a dealer 22 pushing"},
    "switched_blackjack": {
        "21": "a switched blackjack counting as 21",
        "blackjack": "a switched ace and ten counting as a blackjack",
    },
    "blackjack_pays": {odds: f"a blackjack paying {odds}" for odds in ("1:1", "6:5", "3:2", "2:1")},
    "natural_always_wins": {
        "true": "a blackjack beating the dealer's",
        "false": "a blackjack tying with the dealer's",
    },
    "peek_ten": {timing: words.format("a ten") for timing, words in _PEEKS.items()},
    "peek_ace": {timing: words.format("an ace") for timing, words in _PEEKS.items()},
    "switch": {"second": "switching the second cards", "highest": "switching the higher cards"},
    "double_on": {
        "any": "doubling on any two cards",
        "9-11": "doubling only on hard 9 to 11",
        "10-11": "doubling only on hard 10 or 11",
        "none": "no doubling",
    },
    "double_after_split": {"true": "doubling after a split", "false": "no doubling after a split"},
    "split_hands": {"1": "no splitting"} | {n: f"splitting to at most {n} hands" for n in "234"},
    "resplit_aces": {"true": "resplitting aces", "false": "no resplitting of aces"},
    "hit_split_aces": {"true": "hitting split aces", "false": "one card to each split ace"},
    "surrender": {
        "none": "no surrender",
        "late": "late surrender",
        "early": "early surrender",
        "early-not-ace": "early surrender, except against an ace",
    },
    "insurance": {"true": "insurance being offered", "false": "no insurance"},
    "insure_two_blackjacks": {
        "true": "insuring two blackjacks",
        "false": "no insurance on two blackjacks",
    },
    "decks": {n: f"a shoe of {Shoe.of_decks(int(n))}" for n in "12468"}
    | {"infinite": "an infinite shoe (cards drawn with replacement)"},
}
"""[rule key][value]: the rule in words."""

_SETTLING_KEYS = (
    "dealer_hits_soft_17",
    "dealer_22",
    "switched_blackjack",
    "blackjack_pays",
    "natural_always_wins",
    "peek_ten",
    "peek_ace",
)
"""A simulator can get these wrong and still play the strategy made for the right rules."""


class Suspect(NamedTuple):
    kind: str
    """One of rule, strategy and unit."""
    cause: str
    change: str | None
    """For a rule, the change as `--set` takes it."""
    returns: Returns
    scale: float = 1
    """By how much it stretches the spread of the nets."""


def suspects(evaluator: Evaluator, strategy: Strategy, progress: Progress) -> Iterator[Suspect]:
    solution = evaluator.solve(strategy)
    yield from _unit_mix_ups(exact_returns(solution), evaluator.rules)
    changes = [(key, value) for key, values in RULE_CHANGES.items() for value in values]
    for done, (key, value) in enumerate(changes):
        progress("Looking for the cause", done / len(changes))
        # A change may contradict another rule, or not fit the shoe or the switch table.
        with suppress(InputError):
            yield from _changed_rule(evaluator, strategy, solution, key, value)
    for cause, other in _other_strategies(evaluator, strategy):
        yield Suspect("strategy", cause, None, exact_returns(evaluator.solve(other)))


def _changed_rule(
    evaluator: Evaluator, strategy: Strategy, solution: Solution, key: str, value: str
) -> Iterator[Suspect]:
    stated, shoe = evaluator.rules, evaluator.shoe
    one_hand = stated.starting_hands == 1
    if spelled(getattr(stated, key)) == value or (one_hand and key == "switch"):
        return
    if one_hand and value == "after-switch":
        return
    rules = stated.replace(**{key: value})
    if key == "decks":
        if shoe != Shoe.of_decks(stated.decks):
            return
        shoe = Shoe.of_decks(rules.decks)
    memo = evaluator.memo
    shares = shoe == memo.shoe and Dealer.of(rules) == memo.dealer and memo.reach.covers(rules)
    changed = Evaluator(rules, memo) if shares else Evaluator.of(rules, shoe, memo.jobs)
    cause, change = RULE_CHANGES[key][value], f"{key}={value}"
    if one_hand:
        cause = cause.removesuffix(" before the switch")
    yield Suspect("rule", cause, change, exact_returns(changed.solve(strategy)))
    if key in _SETTLING_KEYS:
        book = solution.playbook
        unchanged = changed.solve(Choices(book.hands, book.switch, strategy.chart is None))
        cause += ", with play unchanged"
        yield Suspect("rule", cause, change, exact_returns(unchanged))


def _other_strategies(
    evaluator: Evaluator, strategy: Strategy
) -> Iterator[tuple[str, Strategy | Choices]]:
    if strategy.chart:
        yield "optimal play in place of the chart", replace(strategy, chart=None)
    else:
        chart = basic_chart(evaluator)
        yield "a basic-strategy chart in place of optimal play", replace(strategy, chart=chart)
        yield "never insuring", Choices.of(strategy, evaluator.rules)._replace(may_insure=False)
    if evaluator.rules.starting_hands == 2:
        yield "never switching", Strategy(strategy.chart, never_switch=True)
        yield "taking the best switch", Strategy(strategy.chart)


def _unit_mix_ups(stated: Returns, rules: Rules) -> Iterator[Suspect]:
    # Each would report scale × net + stakes × the initial stake + wagers × everything wagered.
    mix_ups: list[tuple[str, float, float, float]] = [
        ("gross returns in place of nets (the initial stake paid back is counted)", 1, 1, 0),
        ("gross returns in place of nets (every stake paid back is counted)", 1, 0, 1),
        ("the house's win in place of the player's (the sign is reversed)", -1, 0, 0),
        ("nets over everything wagered, not the initial stake", 1 / stated.overall.wager, 0, 0),
        ("nets in percent", 100, 0, 0),
        ("the house edge in percent", -100, 0, 0),
        ("the gross return in percent", 100, 100, 0),
    ]
    if rules.starting_hands == 2:
        mix_ups += [
            ("nets per hand's bet in place of per round's stake (twice the size)", 2, 0, 0),
            ("nets halved again, as if per hand and not already per round", 0.5, 0, 0),
        ]
    for cause, scale, stakes, wagers in mix_ups:
        overall, *by_up_card = (
            Return(each.chance, scale * each.ev + stakes + wagers * each.wager, each.wager)
            for each in (stated.overall, *stated.by_up_card.values())
        )
        returns = Returns(overall, dict(zip(stated.by_up_card, by_up_card, strict=True)))
        yield Suspect("unit", cause, None, returns, abs(scale))
