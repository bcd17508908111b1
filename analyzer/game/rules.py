"""The rules of a game, as an immutable, validated value."""

import dataclasses
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any, Self

from analyzer.game import rule_values as read
from analyzer.game.cards import ACE, TEN
from analyzer.game.rule_files import load_settings
from analyzer.support.errors import ContradictoryRulesError, RulesError, suggestion

_PEEK = read.one_of("before-switch", "after-switch", "never")


def _rule(default: Any, reader: read.Reader) -> Any:
    return field(default=default, metadata={"reader": reader})


@dataclass(frozen=True)
class SuperMatch:
    """The side bet's odds, to 1."""

    pair: Fraction = _rule(Fraction(1), read.odds)
    three_of_a_kind: Fraction = _rule(Fraction(5), read.odds)
    two_pair: Fraction = _rule(Fraction(8), read.odds)
    four_of_a_kind: Fraction = _rule(Fraction(40), read.odds)

    def __post_init__(self) -> None:
        _normalize(self)


@dataclass(frozen=True)
class Reading:
    """Another way to read an unclear point of a rule sheet."""

    question: str
    changes: tuple[tuple[str, Any], ...]
    """The rule keys that this reading sets, with their values."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A game. The defaults are the `online` preset's."""

    decks: int | str = _rule(6, read.deck_count)
    """Decks in the shoe, or "infinite"."""
    switch: str = _rule("second", read.one_of("second", "highest", "none"))
    """Which card of each hand may be exchanged; "none" is classic one-hand blackjack."""
    dealer_hits_soft_17: bool = _rule(True, read.flag)
    dealer_22: str = _rule("push", read.one_of("push", "bust"))
    """What a dealer's 22 does to a live hand that is not a blackjack."""
    peek_ten: str = _rule("before-switch", _PEEK)
    """When the dealer checks for blackjack under a ten."""
    peek_ace: str = _rule("never", _PEEK)
    """When the dealer checks for blackjack under an ace."""
    blackjack_pays: Fraction = _rule(Fraction(1), read.odds)
    switched_blackjack: str = _rule("blackjack", read.one_of("blackjack", "21"))
    """What an ace and a ten count as after a switch."""
    natural_always_wins: bool = _rule(False, read.flag)
    """Whether a blackjack that was dealt and kept beats the dealer's."""
    double_on: str = _rule("any", read.one_of("any", "9-11", "10-11", "none"))
    """The two-card hands that may double; a range means hard totals."""
    double_after_split: bool = _rule(True, read.flag)
    split_hands: int = _rule(2, read.hand_count)
    """The most hands that each starting hand can become."""
    resplit_aces: bool = _rule(False, read.flag)
    hit_split_aces: bool = _rule(False, read.flag)
    """Whether split aces play like any split hand, and do not stop at one card."""
    surrender: str = _rule("none", read.one_of("none", "late", "early", "early-not-ace"))
    """Early surrender escapes a dealer blackjack; late does not."""
    insurance: bool = _rule(True, read.flag)
    insure_two_blackjacks: bool = _rule(False, read.flag)
    min_stake: Decimal | None = _rule(Decimal("0.20"), read.stake_limit)
    """The least initial stake of all hands together."""
    max_stake: Decimal | None = _rule(Decimal("311.52"), read.stake_limit)
    currency: str = _rule("EUR", read.currency)
    super_match: SuperMatch = field(default_factory=SuperMatch)
    readings: tuple[Reading, ...] = field(default=(), compare=False, repr=False)
    """Other readings of the rule sheet, for the report."""

    def __post_init__(self) -> None:
        _normalize(self)
        for up, key in ((TEN, "peek_ten"), (ACE, "peek_ace")):
            early = self.surrender_against(up) == "early"
            if early and self.switch != "none" and getattr(self, key) == "before-switch":
                raise ContradictoryRulesError(
                    f"surrender = {self.surrender} contradicts {key} = before-switch: early "
                    "surrender comes after the switch but before the peek. "
                    f"Set {key} to after-switch or never, or surrender to late."
                )
        if self.min_stake and self.max_stake and self.min_stake > self.max_stake:
            raise ContradictoryRulesError(
                f"min_stake = {self.min_stake} contradicts max_stake = {self.max_stake}. "
                "Lower the first or raise the second."
            )

    @classmethod
    def load(cls, source: str | PathLike[str] = "online", /, **changes: object) -> Self:
        """A preset by name, or a TOML file, with any rule keys changed.

        A key such as "super_match.pair" changes the side bet's pay table.
        """
        settings = load_settings(source).values
        if not settings:
            logging.getLogger("analyzer").info("%s sets no rule, so the game is online.", source)
        pays = {
            key.partition(".")[2]: changes.pop(key)
            for key in list(changes)
            if re.match(r"\s*super[_-]match\.", key, re.IGNORECASE)
        }
        try:
            tables: dict[str, Any] = {
                "super_match": _super_match(settings.pop("super_match", {})),
                "readings": _readings(settings.pop("readings", [])),
            }
            stated = read_settings(settings)
        except RulesError as error:
            raise RulesError(f"{source}: {error}") from None
        tables["super_match"] = dataclasses.replace(
            tables["super_match"], **read_settings(pays, SuperMatch)
        )
        return cls(**tables | stated | read_settings(changes))

    def replace(self, /, **changes: object) -> Self:
        """These rules with some keys changed."""
        return dataclasses.replace(self, **read_settings(changes))

    def as_dict(self) -> dict[str, bool | int | float | str]:
        """Every rule key, with its value as a rule file writes it."""
        return {key: read.plain(getattr(self, key)) for key in RULE_KEYS}

    @property
    def starting_hands(self) -> int:
        return 1 if self.switch == "none" else 2

    def peek_under(self, up: int) -> str:
        """When the dealer checks for blackjack under the rank `up`.

        A one-hand game has no switch, so its peek is "before-switch", or "after-switch" where
        early surrender is decided first.
        """
        timing = {ACE: self.peek_ace, TEN: self.peek_ten}.get(up, "never")
        if self.switch == "none" and timing != "never":
            return "after-switch" if self.surrender_against(up) == "early" else "before-switch"
        return timing

    def surrender_against(self, up: int) -> str:
        """The surrender offered against the rank `up`: "none", "late" or "early"."""
        if self.surrender == "early-not-ace":
            return "none" if up == ACE else "early"
        return self.surrender

    def may_double(self, total: int, *, soft: bool, after_split: bool = False) -> bool:
        """Whether a two-card hand that is free to act may double."""
        if total == 21 or self.double_on == "none" or (after_split and not self.double_after_split):
            return False
        lowest = 9 if self.double_on == "9-11" else 10
        return self.double_on == "any" or (not soft and lowest <= total <= 11)

    def most_hands(self, pair: int) -> int:
        """The most hands that a pair of the rank `pair` can become."""
        capped = pair == ACE and not self.resplit_aces
        return min(self.split_hands, 2) if capped else self.split_hands


def read_settings(settings: Mapping[str, object], of: type = Rules) -> dict[str, Any]:
    """Each setting under its proper key and in its stored form, checked on its own."""
    readers = _readers(of)
    values = {}
    for written, value in settings.items():
        key = written.strip().lower().replace("-", "_")
        if key not in readers:
            raise RulesError(f"Unknown rule '{written}'. {suggestion(key, readers)}")
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            raise RulesError(f"{key} cannot be '{value}'. It takes {error}.") from None
    return values


def _readers(of: type) -> dict[str, read.Reader]:
    return {each.name: each.metadata["reader"] for each in dataclasses.fields(of) if each.metadata}


def _normalize(instance: object) -> None:
    given = {key: getattr(instance, key) for key in _readers(type(instance))}
    for key, value in read_settings(given, type(instance)).items():
        object.__setattr__(instance, key, value)


def _super_match(table: dict[str, object]) -> SuperMatch:
    return SuperMatch(**read_settings(table, SuperMatch))


def _readings(tables: object) -> tuple[Reading, ...]:
    def reading(table: object) -> Reading:
        match table:
            case {"question": str(question), "set": dict(changes), **rest} if not rest:
                return Reading(question, tuple(read_settings(changes).items()))
        raise RulesError(
            "Each [[readings]] table takes a question and a set of rule keys, and nothing else, "
            'such as question = "Soft 17?" and set = { dealer_hits_soft_17 = false }.'
        )

    return tuple(map(reading, tables if isinstance(tables, list) else [tables]))


RULE_KEYS = tuple(_readers(Rules))
