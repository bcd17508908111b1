"""Auditing a round log from end to end, in one pass and in fixed memory."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from itertools import chain, islice

import numpy as np

from analyzer.support.numbers import NumberStyle
from analyzer.support.parallel import Progress, no_progress
from analyzer.support.reading import Row
from analyzer.support.records import Records
from analyzer.verify.audit.batches import Batch
from analyzer.verify.audit.checking import Checked, RowChecker
from analyzer.verify.audit.frequencies import DealerResults, DealtCards
from analyzer.verify.audit.judging import Judge
from analyzer.verify.audit.limits import FALSE_ALARM_RATE, check_false_alarm_rate
from analyzer.verify.audit.log import CourtsAreNumbered
from analyzer.verify.audit.luck import Luck
from analyzer.verify.audit.mistakes import Mistakes
from analyzer.verify.audit.pricing import Pricer
from analyzer.verify.audit.results import Audit, ReturnSplit, RunningReturn

_BATCH_ROWS = 1 << 14
_MISTAKES_LISTED = 20
_STEP = "Replaying rounds"


def audit_log(
    log: Records,
    pricer: Pricer,
    *,
    false_alarm_rate: float = FALSE_ALARM_RATE,
    decimal_mark: str | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """Audit the rows of `log.open_log` under the pricer's rules and shoe."""
    check_false_alarm_rate(false_alarm_rate)
    style = NumberStyle(decimal_mark) if decimal_mark else log.number_style("stake", "returned")

    def attempt(numbered_courts: bool) -> Audit:
        progress(_STEP, 0)
        with closing(RowChecker(pricer.rules, pricer.shoe, style, numbered_courts)) as checker:
            auditor = _Auditor(pricer, checker)
            for rows in _batches(log.rows(lambda share: progress(_STEP, share))):
                auditor.add(checker.check(rows))
                gc.collect(0)
        return auditor.result(false_alarm_rate)

    with _collector_paused():
        with suppress(CourtsAreNumbered):
            return attempt(numbered_courts=False)
        return attempt(numbered_courts=True)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Left alone, it would spend a fifth of the time walking the caches for cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _batches(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    return (chain([first], islice(rows, _BATCH_ROWS - 1)) for first in rows)


class _Auditor:
    def __init__(self, pricer: Pricer, checker: RowChecker) -> None:
        self._pricer, self._checker = pricer, checker
        self._cards = DealtCards(pricer.rules, pricer.shoe)
        self._dealer = DealerResults(pricer.rules, pricer.shoe)
        self._luck, self._mistakes = Luck(pricer.ev, pricer.deal_variance), Mistakes()

    def add(self, checked: Checked) -> None:
        self._cards.add(b"".join(checked.deals))
        if not checked.rounds:
            return
        batch = Batch.of(checked.rounds, checked.replays, self._checker.money)
        errors = self._pricer.errors(batch)
        bet = batch.stake[errors.round] / self._pricer.rules.starting_hands
        cost, leeway = (
            np.bincount(errors.round, bet * each, minlength=len(batch.stake)).astype(float)
            for each in (errors.cost, errors.leeway)
        )
        self._luck.add(batch, cost, leeway)
        self._mistakes.add(errors, bet * errors.cost, checked.places)
        self._dealer.add(batch)

    def result(self, false_alarm_rate: float) -> Audit:
        pricer, checker = self._pricer, self._checker
        books, findings = checker.books, checker.findings
        judge = Judge(books, findings, false_alarm_rate)
        split, running = self._return(judge.rate) if books.replayed else (None, None)
        cards, dealer = tuple(self._cards.frequencies()), tuple(self._dealer.frequencies())
        checks = (
            judge.luck(split, pricer.rules.currency),
            judge.cards(cards),
            judge.dealer(dealer),
        )
        findings.flush()
        underpaid, overpaid = findings.paid_wrongly()
        return Audit(
            rules=pricer.rules,
            shoe=pricer.shoe,
            ev=pricer.ev,
            false_alarm_rate=false_alarm_rate,
            rounds=books.rows,
            findings=findings,
            causes=findings.by_cause(),
            underpaid=underpaid,
            overpaid=overpaid,
            rounding=checker.money.decimal(books.rounding),
            rounded_rounds=books.rounded,
            split=split,
            running=running,
            mistakes=self._mistakes.costliest(_MISTAKES_LISTED),
            checks=checks,
            cards=cards,
            dealer=dealer,
        )

    def _return(self, rate: float) -> tuple[ReturnSplit, RunningReturn]:
        books, exact, ev = self._checker.books, self._checker.money.decimal, self._pricer.ev
        sums = self._luck.sums()
        band = self._luck.band(sums, rate)
        theoretical, decisions = _cents(ev * float(exact(books.staked))), _cents(-sums.cost[-1])
        wagered, returned = exact(books.wagered), exact(books.returned)
        payout_errors = exact(books.returned - books.due)
        split = ReturnSplit(
            rounds=books.replayed,
            staked=exact(books.staked),
            wagered=wagered,
            returned=returned,
            theoretical=theoretical,
            decisions=decisions,
            payout_errors=payout_errors,
            luck=returned - wagered - theoretical - decisions - payout_errors,
            # Luck is the remainder of two figures that were rounded to the cent.
            luck_band=_cents(band[-1] + 0.015),
        )
        expected = 1 + ev - sums.cost / sums.staked
        observed, due = 1 + sums.net / sums.staked, expected + sums.luck / sums.staked
        return split, RunningReturn(sums.rounds, observed, due, expected, band / sums.staked)


def _cents(amount: float) -> Decimal:
    return Decimal(round(100 * amount)).scaleb(-2)
