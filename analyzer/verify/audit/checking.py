"""Checking each row of a log, a batch at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from analyzer.game.rules import Rules
from analyzer.game.shoe import Shoe
from analyzer.support.numbers import NumberStyle
from analyzer.support.reading import Row
from analyzer.verify.audit.cards import first_cards
from analyzer.verify.audit.findings import Fault, Findings
from analyzer.verify.audit.log import Round, RoundReader
from analyzer.verify.audit.money import Money
from analyzer.verify.audit.repeats import SeenIds
from analyzer.verify.audit.replay import Replayed, Replayer
from analyzer.verify.audit.settlement import Settlement


@dataclass
class Checked:
    """What one batch of rows leaves for the statistics."""

    deals: list[bytes] = field(default_factory=list)
    """The player's first cards and the up card, wherever they could be read."""
    places: list[tuple[str, int]] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    replays: list[Replayed] = field(default_factory=list)
    """These three are of the rounds that could be replayed."""


@dataclass(slots=True)
class Books:
    """Counts of rows, and exact money over the rounds that could be replayed."""

    rows: int = 0
    dealt: int = 0
    replayed: int = 0
    repeated: int = 0
    rounded: int = 0
    staked: int = 0
    wagered: int = 0
    due: int = 0
    returned: int = 0
    rounding: int = 0


class RowChecker:
    def __init__(self, rules: Rules, shoe: Shoe, style: NumberStyle, numbered_courts: bool) -> None:
        self.money = money = Money(rules)
        self.findings, self.books = Findings(money), Books()
        self._seats, self._ids = rules.starting_hands, SeenIds()
        self._reader = RoundReader(rules, money, style, numbered_courts)
        self._replayer = Replayer(rules, shoe, money)
        self._least = money.of(rules.min_stake) if rules.min_stake else 0
        self._most = money.of(rules.max_stake) if rules.max_stake else None

    def check(self, rows: Iterable[Row]) -> Checked:
        checked, ids = Checked(), []
        for row in rows:
            place = row.cells[-1], row.line
            self.books.rows += 1
            if place[0]:
                ids.append(place)
            try:
                self._check_row(row, place, checked)
            except Fault as fault:
                kind, cause, expected, found = fault.args
                self.findings.add(*place, kind, (cause,), expected, found)
        for round_id, line, first in self._ids.repeats(ids):
            found = f"the id of line {first}"
            self.findings.add(round_id, line, "duplicate", ("a repeated id",), "a new id", found)
            self.books.repeated += 1
        self.books.dealt += len(checked.deals)
        self.books.replayed += len(checked.rounds)
        self.findings.flush()
        return checked

    def close(self) -> None:
        self._ids.close()

    def _check_row(self, row: Row, place: tuple[str, int], checked: Checked) -> None:
        record = self._reader.read(row)
        stake = record.stake
        if stake <= 0 or stake < self._least or (self._most is not None and stake > self._most):
            self._report_stake(place, stake)
        checked.deals.append(first_cards(self._seats, record))
        replayed = self._replayer.replay(record)
        if stake > 0:
            self._check_payout(place, record, replayed[-1])
            checked.places.append(place)
            checked.rounds.append(record)
            checked.replays.append(replayed)

    def _report_stake(self, place: tuple[str, int], stake: int) -> None:
        text = self.money.text
        if stake <= 0:
            cause, expected = "no stake", "a stake above zero"
        elif stake < self._least:
            cause, expected = "a stake below the minimum", f"at least {text(self._least)}"
        else:
            cause, expected = "a stake above the maximum", f"at most {text(self._most or 0)}"
        self.findings.add(*place, "stake", (cause,), expected, f"a stake of {text(stake)}")

    def _check_payout(self, place: tuple[str, int], record: Round, settlement: Settlement) -> None:
        books, money, returned = self.books, self.money, record.returned
        grain = record.stake // money.grains
        due = grain * settlement.due
        books.staked += record.stake
        books.wagered += grain * settlement.wagered
        books.due += due
        books.returned += returned
        if returned == due:
            return
        limit = settlement.rounding_limit(grain)
        if abs(returned - due) < limit:
            books.rounded += 1
            books.rounding += returned - due
            return
        causes = settlement.causes(grain, returned, limit or money.cent)
        expected = f"{money.text(due)} for {settlement.words}"
        found = f"{money.text(returned)} returned"
        self.findings.add(*place, "payout", causes, expected, found, returned - due)
