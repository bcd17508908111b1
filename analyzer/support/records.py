"""Files with a header and one record a row."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

from analyzer.support.delimited import DELIMITERS, ONE_COLUMN
from analyzer.support.errors import FileError, suggestion
from analyzer.support.numbers import NumberError, NumberStyle
from analyzer.support.opening import Row, ShareRead, new_row
from analyzer.support.reading import Source
from analyzer.support.typed_files import sheet_names

_MOST_TITLE_ROWS = 100
_UNIT = re.compile(r"\(\D*\)|\[\D*\]")
_UNIT_OR_RULE = re.compile(f"{_UNIT.pattern}|[-–=]+")


class _Header(NamedTuple):
    source: Source
    row: Row
    places: dict[str, list[int]]
    """For each column that the row names, the cells that name it."""


@dataclass(frozen=True)
class Records:
    """A file's rows, streamed, each with the wanted cells in the wanted order."""

    source: Source
    header: Row
    wanted: tuple[str, ...]
    places: Mapping[str, int]

    @classmethod
    def open(
        cls,
        path: Path,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        aliases: Mapping[str, Sequence[str]] | None = None,
        renamed: Mapping[str, str] | None = None,
        headerless: bool = False,
        remedy: str = "Name the columns in a header row.",
    ) -> Self:
        """Find the header, under any title rows and on any sheet.

        `aliases` are other usual names for a column, and `renamed` the name that this file uses.
        With `headerless`, a bare column of numbers stands for the first required column.
        """
        wanted, renamed = (*required, *optional), renamed or {}
        for name in renamed.keys() - wanted:
            raise FileError(f"There is no column '{name}' to rename. {suggestion(name, wanted)}")
        taken = set(map(_key, renamed.values()))
        spellings = {
            name: [renamed[name]]
            if name in renamed
            else [
                each for each in (name, *(aliases or {}).get(name, ())) if _key(each) not in taken
            ]
            for name in wanted
        }
        needed = [name for name in wanted if name in required or name in renamed]
        source = Source.of(path)
        headers = [_best_header(each, spellings, needed) for each in _readings(source)]
        whole = [header for header in headers if header.places.keys() >= set(needed)]
        if whole:
            header = _only_header(whole)
            places = {name: at for name, (at, *_) in header.places.items()}
            return cls(header.source, header.row, wanted, places)
        if headerless and not renamed and _starts_with_a_number(source):
            return cls(source, Row(0, [""]), wanted, {required[0]: 0})
        best = max(headers, key=lambda header: len(header.places))
        missing = [renamed.get(name, name) for name in needed if name not in best.places]
        raise FileError(_no_header(path, best.row, missing, remedy))

    @property
    def columns(self) -> tuple[str, ...]:
        """The wanted columns that the file has."""
        return tuple(name for name in self.wanted if name in self.places)

    def ordered(self, names: Sequence[str]) -> Self:
        """The same rows, with their cells in this order."""
        return replace(self, wanted=tuple(names))

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def rows(self, progress: ShareRead | None = None) -> Iterator[Row]:
        """Every row under the header, bar repeats of it and a row of units or dashes."""
        names, width = self.header.cells, len(self.header.cells)
        # An absent column reads the empty cell that is added to each row.
        pick = itemgetter(*(self.places.get(name, -1) for name in self.wanted), -1)
        first = True
        for line, cells, problem in self.source.rows(progress):
            if line <= self.header.line or cells == names:
                continue
            if first:
                first = False
                if not problem and all(map(_UNIT_OR_RULE.fullmatch, filter(None, cells))):
                    continue
            if len(cells) != width:
                if any(cells[width:]) and self.source.kind == "delimited":
                    problem = f"the row has {len(cells)} cells, but the header has {width}"
                cells += [""] * (width - len(cells))
            cells.append("")
            yield new_row((line, [*pick(cells)[:-1]], problem))

    def number_style(self, *columns: str) -> NumberStyle:
        """How these columns write their numbers."""
        places = [self.wanted.index(name) for name in columns]
        texts = (row.cells[place] for row in self if not row.problem for place in places)
        # Where commas are decimal marks, spreadsheets delimit with something else.
        local = self.source.kind == "delimited" and self.source.part != ","
        return NumberStyle.of(texts, otherwise=None if local else ".")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name


def _readings(source: Source) -> list[Source]:
    """Each way to find a table in the file, the likeliest first."""
    if source.kind == "workbook":
        return [source._replace(part=name) for name in sheet_names(source.path)]
    if source.kind == "delimited":
        return [source._replace(part=part) for part in dict.fromkeys((source.part, *DELIMITERS))]
    return [source]


def _best_header(source: Source, spellings: dict[str, list[str]], needed: list[str]) -> _Header:
    """Of the first rows, the earliest that names the most columns."""
    headers = (
        _Header(source, row, _places(row.cells, spellings))
        for row in islice(source.rows(), _MOST_TITLE_ROWS)
    )
    return max(
        headers,
        key=lambda header: (sum(name in header.places for name in needed), len(header.places)),
        default=_Header(source, Row(0, []), {}),
    )


def _places(cells: list[str], spellings: dict[str, list[str]]) -> dict[str, list[int]]:
    """A column's own name comes before an alias, and a bare name before one with a unit."""
    keys = [list(map(_key, cells)), [_key(_UNIT.sub("", cell)) for cell in cells]]
    places = {}
    for name, names in spellings.items():
        matches = (
            [at for at, key in enumerate(row) if key == spelling]
            for spelling in map(_key, names)
            for row in keys
        )
        if found := next(filter(None, matches), None):
            places[name] = found
    return places


def _only_header(headers: list[_Header]) -> _Header:
    """The one to read, refused if another column or sheet could be meant."""
    header = headers[0]
    source = header.source
    if source.kind == "workbook" and len(headers) > 1:
        raise FileError(
            f"{source.path} has records on the sheets '{source.part}' and "
            f"'{headers[1].source.part}'. Put them on one sheet, or in one CSV file."
        )
    for name, places in header.places.items():
        if len(places) > 1:
            raise FileError(
                f"{source.path}, line {header.row.line}: columns {places[0] + 1} and "
                f"{places[1] + 1} could both be '{name}'. Rename or remove one of them."
            )
    if source.kind == "delimited" and len(header.row.cells) == 1:
        return header._replace(source=source._replace(part=ONE_COLUMN))
    return header


def _starts_with_a_number(source: Source) -> bool:
    cells = next(source.rows(), Row(0, [])).cells
    try:
        NumberStyle(".").parse(cells[0] if cells and not any(cells[1:]) else "")
    except NumberError:
        return False
    return True


def _no_header(path: Path, best: Row, missing: list[str], remedy: str) -> str:
    if not best.cells:
        return f"{path} is empty. Export it again, with a header row and the records."
    found = ", ".join(filter(None, best.cells))
    where = f"Line {best.line} has" if best.line else "It has"
    return (
        f"{path} has no column {', '.join(map(repr, missing))}. "
        f"{where}: {found[:200]}{'...' * (len(found) > 200)}. {remedy}"
    )
