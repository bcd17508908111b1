"""The ways that people label a chart's rows and columns."""

import re

from analyzer.game.cards import ACE, RANK_NAMES, TEN
from analyzer.support.numbers import as_label

_HEADING = re.compile(
    r"(?:player'?s? |your )?(hard|soft|pair|split)(?:s|ting)?"
    r"(?: (?:totals?|hands?|pairs?|splitting|splits?))?:?"
)
_PREFIX = re.compile(r"(hard|soft|pairs?(?: of)?|[hsp](?= ?[0-9]))[ _:-]*")
_OR_MORE = re.compile(r"(?:>=|≥) ?(.+)|(.+?) ?(?:\+|(?:or|and|&) (?:more|up|higher|above|over))")
_OR_LESS = re.compile(r"(?:<=|≤) ?(.+)|(.+?) ?(?:-|(?:or|and|&) (?:less|lower|below|under))")
_CARD = "(10|[2-9atjqk])"
_TWO_CARDS = re.compile(f"{_CARD} ?[,./+-]? ?{_CARD}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = (
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)(?:[ t]00:00:00)?"),
    re.compile(r"(?P<day>\d\d?)[./-](?P<month>\d\d?)[./-]\d{4}"),
    re.compile(f"(?P<day>\\d\\d?)[ .-]+(?P<month>{'|'.join(_MONTHS)})"),
    re.compile(f"(?P<month>{'|'.join(_MONTHS)})[ .-]+(?P<day>\\d\\d?)"),
)
_KINDS = {"h": "hard", "s": "soft", "p": "pair"}
_NUMBERS = {"hard": range(4, 22), "soft": range(12, 22), "pair": range(2, 12)}
"""A total, or a pair's card with the ace as 11."""
_RANKS = {name.lower(): rank for rank, name in enumerate(RANK_NAMES)}
_RANKS |= dict.fromkeys(("1", "11", "ace"), ACE)
_RANKS |= dict.fromkeys(("t", "j", "q", "k", "x", "ten", "10-k", "t-k", "10/j/q/k"), TEN)


def rank_of(text: str) -> int | None:
    """The rank that a column's heading names."""
    return _RANKS.get(_plain(text))


def section_of(text: str, current: str) -> str | None:
    """The section that a heading opens: hard, soft or pair."""
    if current == "pair" and _plain(text) == "totals":
        return "hard"
    heading = _HEADING.fullmatch(_plain(text))
    return heading[1].replace("split", "pair") if heading else None


def is_date(text: str) -> bool:
    return _date(_plain(text)) is not None


def rows_of(label: str, section: str) -> list[str]:
    """The rows, such as "hard 13", that a label covers; none if it is not a hand.

    `section` says what a bare number means.
    """
    text = re.sub(r"^(.+) (hard|soft)$", r"\2 \1", _plain(label))
    if text in ("blackjack", "bj", "natural"):
        return ["blackjack"]
    if prefix := _PREFIX.match(text):
        section, text = _KINDS[prefix[1][0]], text[prefix.end() :]
    # A spreadsheet turns 8-8 into a date. Which of a range's ends was the day is lost.
    if date := _date(text):
        text = "{}-{}".format(*date) if date[0] == date[1] else ""
    if one := _one_hand(text, section):
        kind, number = one
        holds_ace_and_ten = one == ("soft", 21) and text != "21"
        return ["blackjack"] if holds_ace_and_ten else [_name(kind, number)]
    return _range(text, section) or _listed(text, section)


def _plain(text: str) -> str:
    text = " ".join(re.sub("[–—−]", "-", text).replace("’", "'").lower().split())
    return as_label(text.strip("'*() "))


def _date(text: str) -> tuple[int, int] | None:
    for pattern in _DATES:
        if date := pattern.fullmatch(text):
            month = date["month"]
            return int(date["day"]), int(month) if month.isdigit() else 1 + _MONTHS.index(month)
    return None


def _one_hand(text: str, section: str) -> tuple[str, int] | None:
    if re.fullmatch("[0-9]{1,2}", text) and int(text) in _NUMBERS[section]:
        return section, int(text)
    plural = text.endswith("s")
    rank = _RANKS.get(text.removesuffix("s").removesuffix("'"))
    if rank is not None and (plural or section == "pair"):
        return _pair(rank)
    # Where the comma is the decimal mark, a spreadsheet stores 10,10 as 10.1.
    cards = _TWO_CARDS.fullmatch(re.sub(r"^10[.,]1$", "10,10", text))
    if not cards:
        return None
    low, high = sorted((_RANKS[cards[1]], _RANKS[cards[2]]))
    if low == ACE and (high != ACE or section == "soft"):
        return None if section == "pair" and text.endswith("-a") else ("soft", 12 + high)
    return _pair(low) if low == high else None


def _range(text: str, section: str) -> list[str]:
    for pattern, upwards in ((_OR_MORE, True), (_OR_LESS, False)):
        open_ended = pattern.fullmatch(text)
        if open_ended and (end := _one_hand(open_ended[1] or open_ended[2], section)):
            kind, number = end
            return [
                _name(kind, n) for n in _NUMBERS[kind] if n == number or (n > number) == upwards
            ]
    for dash in re.finditer(" ?(?:-| to |\\.\\.) ?", text):
        first = _one_hand(text[: dash.start()], section)
        last = _one_hand(_PREFIX.sub("", text[dash.end() :]), section)
        if first and text.startswith("a") and not (last and last[0] == first[0]):
            last = _one_hand(f"a,{text[dash.end() :]}", section)
        if first and last and first[0] == last[0]:
            low, high = sorted((first[1], last[1]))
            return [_name(first[0], number) for number in range(low, high + 1)]
    return []


def _listed(text: str, section: str) -> list[str]:
    """Such as A2,A3 or 13,14. A part of one character could be a card, so it is no hand."""
    parts = re.split(" ?(?:,|/|&| or ) ?", text)
    listed = [_one_hand(part, section) if len(part) > 1 else None for part in parts]
    return [_name(*hand) for hand in listed if hand] if all(listed) else []


def _pair(rank: int) -> tuple[str, int]:
    return "pair", 11 if rank == ACE else rank + 1


def _name(kind: str, number: int) -> str:
    return "pair A" if (kind, number) == ("pair", 11) else f"{kind} {number}"
