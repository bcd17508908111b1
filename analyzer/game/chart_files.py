"""Reading charts and switch tables as people keep them."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeVar

from analyzer.game import row_labels
from analyzer.game.cards import RANK_NAMES, RANKS
from analyzer.support.errors import FileError
from analyzer.support.numbers import parse_number
from analyzer.support.opening import Row
from analyzer.support.reading import read_rows

Value = TypeVar("Value")

_OTHER_SPELLINGS = {
    **{"hit": "H", "stand": "S", "d": "Dh", "double": "Dh", "sp": "P", "split": "P"},
    **{"uh": "Rh", "us": "Rs", "up": "Rp"},
}
_BARE_SURRENDER = ("r", "u", "sur", "surrender")
_HIT_IF_MISSING = ("hard 4", "soft 12")
"""These are only ever 2,2 and A,A that cannot be split, so most charts leave them out."""
_LABEL_HEADING = re.compile("hand|player|total", re.IGNORECASE)


class _Header(NamedTuple):
    columns: list[int]
    """[rank of the up card]"""
    label_column: int
    width: int


def read_chart_cells(
    path: Path, rows: Sequence[str], codes: Sequence[str]
) -> tuple[tuple[str, ...], ...]:
    """[row][rank of the up card]: one of `codes`."""
    spellings = {code.lower(): code for code in codes} | _OTHER_SPELLINGS

    def read_code(text: str, row: str) -> str:
        word = re.sub(r"[\s/]", "", text).lower()
        if word in _BARE_SURRENDER:
            if row.startswith("hard") and int(row.split()[1]) < 17:
                return "Rh"
            raise ValueError("does not say what to do without surrender. Write Rh, Rs or Rp")
        if word not in spellings:
            raise ValueError(f"is not a code. Use one of {', '.join(codes)}")
        if "p" in spellings[word].lower() and not row.startswith("pair"):
            raise ValueError("splits a hand that is not a pair. Label a pair's row as 'pair 8'")
        return spellings[word]

    found = _read_grid(path, rows, read_code)
    _require(path, [row for row in rows if row not in (*found, *_HIT_IF_MISSING)])
    if assumed := [row for row in rows if row not in found]:
        logging.getLogger(__name__).info(
            "%s has no row for %s, so a pair that cannot be split hits there.",
            path,
            " or ".join(assumed),
        )
    return tuple(found.get(row, ("H",) * RANKS) for row in rows)


def read_switch_entries(path: Path, rows: Sequence[str]) -> dict[str, tuple[Fraction, ...]]:
    """[row][rank of the up card]. Only some rules need `soft 21`, so it may be missing."""

    def read_entry(text: str, row: str) -> Fraction:
        number = parse_number(text)
        if number is None:
            raise ValueError("is not a number. Write one such as 7 or -0.25")
        return Fraction(number)

    found = _read_grid(path, rows, read_entry)
    _require(path, [row for row in rows if row not in (*found, "soft 21")])
    return {row: found[row] for row in rows if row in found}


def _read_grid(
    path: Path, wanted: Sequence[str], read: Callable[[str, str], Value]
) -> dict[str, tuple[Value, ...]]:
    """`read` takes a cell's text and its row, and raises ValueError to say what is wrong."""

    def value(row: Row, column: int, name: str, up: int) -> Value:
        text = row.cells[column]
        place = f"{path}, cell {_cell_name(row, column)} ({name} against {RANK_NAMES[up]})"
        if not text:
            raise FileError(f"{place} is empty. Fill in every cell, and unmerge any merged ones.")
        try:
            return read(text, name)
        except ValueError as error:
            raise FileError(f"{place}: '{text}' {error}.") from None

    found: dict[str, tuple[Value, ...]] = {}
    lines: dict[str, int] = {}
    for row, header, names in _labelled_rows(path):
        for name in (name for name in names if name in wanted):
            values = tuple(value(row, column, name, up) for up, column in enumerate(header.columns))
            if found.setdefault(name, values) != values:
                raise FileError(
                    f"{path}: lines {lines[name]} and {row.line} both cover {name}, and differ. "
                    "Keep one, or label them in full, such as 'hard 18' and 'soft 18'."
                )
            lines[name] = row.line
    return found


def _labelled_rows(path: Path) -> Iterator[tuple[Row, _Header, list[str]]]:
    """Each row that is about hands, with the header above it and the hands that it covers."""
    header, section = None, "hard"
    for row in read_rows(path):
        headings = filter(None, (row_labels.section_of(cell, section) for cell in row.cells))
        section = next(headings, section)
        if new_header := _header(path, row, first=header is None):
            header = new_header
        elif header:
            row = _aligned(path, row, header)
            label = row.cells[header.label_column]
            filled = sum(bool(row.cells[column].strip("-: ")) for column in header.columns)
            names = row_labels.rows_of(label, section)
            if names and filled:
                yield row, header, names
            elif filled == RANKS and max(len(row.cells[at]) for at in header.columns) < 10:
                raise _not_a_hand(path, row, header.label_column)
    if header is None:
        raise FileError(
            f"{path} has no header row with each of the dealer's up cards once. "
            "Start it with: hand,2,3,4,5,6,7,8,9,10,A"
        )


def _header(path: Path, row: Row, *, first: bool) -> _Header | None:
    ranks = [row_labels.rank_of(cell) for cell in row.cells]
    if all(ranks.count(rank) > 1 for rank in range(RANKS)):
        raise FileError(
            f"{path}, line {row.line}: tables stand side by side. Put one under the other."
        )
    if any(ranks.count(rank) != 1 for rank in range(RANKS)):
        return None
    columns = [ranks.index(rank) for rank in range(RANKS)]
    others = [column for column, rank in enumerate(ranks) if rank is None]
    # A hand's entries could be 1 to 10, while the first header's corner could say H17.
    if not first and any(row_labels.rows_of(row.cells[column], "hard") for column in others):
        return None
    named = [column for column in others if _LABEL_HEADING.search(row.cells[column])]
    before = [column for column in others if column < min(columns)]
    label_column = (named[-1:] or before[-1:] or others or [RANKS])[0]
    last_heading = max(column for column, cell in enumerate(row.cells) if cell)
    return _Header(columns, label_column, 1 + max(last_heading, label_column))


def _aligned(path: Path, row: Row, header: _Header) -> Row:
    """The row with one cell for each column. An unquoted A,7 has cut its label in pieces."""
    cells, at = list(row.cells), header.label_column
    extra = max(column for column, cell in enumerate(cells) if cell) + 1 - header.width
    if extra > 0:
        label = ",".join(cells[at : at + extra + 1])
        if row_labels.rows_of(label, "hard"):
            cells[at : at + extra + 1] = [label]
        # A note beside the table is harmless, but an entry there means that the row has slipped.
        elif len(beyond := cells[header.width]) in (1, 2) or parse_number(beyond) is not None:
            raise FileError(
                f"{path}, cell {_cell_name(row, header.width)}: '{beyond}' is under no up card. "
                "Give each row ten entries, and quote any that holds a comma."
            )
    return Row(row.line, cells + [""] * (header.width - len(cells)))


def _not_a_hand(path: Path, row: Row, column: int) -> FileError:
    label = row.cells[column]
    cause = "is a date, which a spreadsheet made" if row_labels.is_date(label) else "is not a hand"
    return FileError(
        f"{path}, cell {_cell_name(row, column)}: '{label}' {cause}. "
        "Write a label such as 'hard 13-16', 'soft 18' or 'pair 8'."
    )


def _require(path: Path, missing: list[str]) -> None:
    if missing:
        raise FileError(
            f"{path} has no row for {', '.join(missing)}. Add what is missing; "
            "one row may cover several, as 'hard 17+' does."
        )


def _cell_name(row: Row, column: int) -> str:
    """As a spreadsheet shows it, such as C5."""
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row.line}"
