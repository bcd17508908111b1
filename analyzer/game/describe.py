"""The rules in words."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict
from functools import cache

from analyzer.game import rule_values
from analyzer.game.rule_files import PRESETS
from analyzer.game.rules import RULE_KEYS, Rules
from analyzer.game.shoe import Shoe

UNIT = "the initial stake of all hands together"
"""What every figure for a whole round is over."""

_PEEKS = {
    "before-switch": "checks for blackjack before the switch",
    "after-switch": "checks for blackjack after the switch",
    "never": "does not check, so a blackjack also takes doubles and splits",
}
_SURRENDERS = {
    "none": "There is no surrender.",
    "late": "A hand may surrender half its bet, but loses it all to a dealer blackjack.",
    "early": "A hand may surrender half its bet, even against a dealer blackjack.",
    "early-not-ace": "A hand may surrender half its bet, even against a dealer blackjack, "
    "but not against an ace.",
}


def nearest_preset(rules: Rules, ignoring: Collection[str] = ()) -> tuple[str, list[str]]:
    """The preset that differs least from `rules`, and the differences as `--set` takes them."""

    def changes(preset: Rules) -> list[str]:
        differing = [key for key in RULE_KEYS if getattr(rules, key) != getattr(preset, key)]
        return [
            f"{key}={rule_values.spelled(getattr(rules, key))}"
            for key in differing
            if key not in ignoring
        ]

    return min(((name, changes(_preset(name))) for name in PRESETS), key=lambda it: len(it[1]))


def rules_name(rules: Rules, ignoring: Collection[str] = ()) -> str:
    """A short name that fixes every rule, such as "online with decks=8"."""
    preset, changes = nearest_preset(rules, ignoring)
    return f"{preset} with {', '.join(changes)}" if changes else preset


def game_as_json(rules: Rules, shoe: Shoe) -> dict[str, object]:
    return {"rules": rules.as_dict(), "shoe": "infinite" if shoe.infinite else list(shoe.counts)}


def rule_file_text(rules: Rules) -> str:
    """A TOML file that loads as these rules, tables and all."""
    lines = [f"# {sentence}" for sentence in rule_sentences(rules)]
    lines += ["", *_assignments({key: getattr(rules, key) for key in RULE_KEYS})]
    lines += ["", "[super_match]", *_assignments(asdict(rules.super_match))]
    for reading in rules.readings:
        lines += ["", "[[readings]]", *_assignments({"question": reading.question})]
        lines.append(f"set = {{ {', '.join(_assignments(dict(reading.changes)))} }}")
    return "\n".join([*lines, ""])


def rule_sentences(rules: Rules, shoe: Shoe | None = None) -> list[str]:
    """Every rule that bears on this game, a topic a sentence or two."""
    return [
        f"The shoe holds {shoe or Shoe.of_decks(rules.decks)}, shuffled before every round.",
        _switching(rules),
        f"The dealer {'hits' if rules.dealer_hits_soft_17 else 'stands on'} soft 17.",
        "A dealer 22 pushes every live hand, but loses to a blackjack."
        if rules.dealer_22 == "push"
        else "A dealer 22 is a bust.",
        f"With a ten up the dealer {_peek(rules, rules.peek_ten)}.",
        f"With an ace up the dealer {_peek(rules, rules.peek_ace)}.",
        _blackjack(rules),
        _doubling(rules),
        _splitting(rules),
        _SURRENDERS[rules.surrender],
        _insurance(rules),
        _stakes(rules),
    ]


def _assignments(values: Mapping[str, object]) -> list[str]:
    def written(value: object) -> str:
        # JSON's strings, numbers and booleans are TOML's too, and so are its escapes.
        text = json.dumps(rule_values.plain(value), ensure_ascii=False)
        return "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in text)

    return [f"{key} = {written(value)}" for key, value in values.items()]


@cache
def _preset(name: str) -> Rules:
    return Rules.load(name)


def _switching(rules: Rules) -> str:
    if rules.switch == "none":
        return "The player has one hand, and there is no switch."
    card = "second" if rules.switch == "second" else "higher (the ace is highest)"
    return f"The player has two hands with equal bets, and may exchange their {card} cards once."


def _peek(rules: Rules, timing: str) -> str:
    one_hand = rules.switch == "none" and timing != "never"
    return "checks for blackjack" if one_hand else _PEEKS[timing]


def _blackjack(rules: Rules) -> str:
    text = f"A blackjack pays {rule_values.plain(rules.blackjack_pays)}"
    if rules.natural_always_wins:
        text += ", even against the dealer's if it was dealt and kept."
    else:
        text += " and ties with the dealer's."
    if rules.switch == "none":
        return text
    counts_as = "a blackjack" if rules.switched_blackjack == "blackjack" else "a plain 21"
    return f"{text} After a switch, an ace and a ten is {counts_as}."


def _doubling(rules: Rules) -> str:
    if rules.double_on == "none":
        return "There is no doubling."
    hands = "any two cards" if rules.double_on == "any" else f"a two-card hard {rules.double_on}"
    after = "also" if rules.double_after_split else "but not"
    return f"The player may double on {hands}, {after} after a split."


def _splitting(rules: Rules) -> str:
    if rules.split_hands == 1:
        return "There is no splitting."
    aces = "play like any split hand" if rules.hit_split_aces else "get one card each"
    if rules.split_hands > 2:
        aces += f" and may {'' if rules.resplit_aces else 'not '}be split again"
    return f"A pair may be split, to at most {rules.split_hands} hands. Split aces {aces}."


def _insurance(rules: Rules) -> str:
    if not rules.insurance:
        return "There is no insurance."
    barred = rules.switch != "none" and not rules.insure_two_blackjacks
    exception = "; a player dealt two blackjacks is not offered it" if barred else ""
    return f"Insurance against an ace costs half the stake and pays 2:1{exception}."


def _stakes(rules: Rules) -> str:
    limits = [
        f"at {end} {limit:.{max(2, -int(limit.as_tuple().exponent))}f} {rules.currency}"
        for end, limit in (("least", rules.min_stake), ("most", rules.max_stake))
        if limit is not None
    ]
    return f"The round's stake is {' and '.join(limits)}." if limits else "The stake has no limits."
