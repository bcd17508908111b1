"""The one reader of users' files, which takes them as people really save them."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from analyzer.support.errors import FileError

_SAMPLE_BYTES = 1 << 16
_DELIMITERS = "\t;,|"
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open text in UTF-8, UTF-16 or Windows-1252, gzipped or not."""
    with _open_bytes(path) as raw:
        encoding = _encoding(raw.read(_SAMPLE_BYTES))
        raw.seek(0)
        yield io.TextIOWrapper(raw, encoding=encoding, errors="replace")


def read_rows(path: Path) -> Iterator[Row]:
    """The non-empty rows of delimited text or of a workbook's first sheet, cells trimmed."""
    with _open_bytes(path) as raw:
        is_workbook = raw.read(2) == b"PK"
    for line, cells in _sheet_rows(path) if is_workbook else _text_rows(path):
        trimmed = [cell.strip() for cell in cells]
        if any(trimmed):
            yield Row(line, trimmed)


def parse_number(text: str) -> Decimal | None:
    """A number with a decimal point or comma and no digit grouping, or else None."""
    plain = text.strip().replace("−", "-").replace(",", ".")
    return Decimal(plain) if _NUMBER.fullmatch(plain) else None


@contextmanager
def _open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as raw:
            zipped = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if zipped else raw
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {path}: {reason}. Check the name and the file.") from error


def _encoding(sample: bytes) -> str:
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def _delimiter(lines: list[str]) -> str:
    """The delimiter that cuts the most lines into the same number of cells."""

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = [len(_cells(line, delimiter)) for line in lines]
        return max(((widths.count(width), width) for width in widths if width > 1), default=(0, 0))

    return max(_DELIMITERS, key=lambda delimiter: regularity(delimiter)[0])


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _text_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    with open_text(path) as text:
        delimiter = _delimiter(text.read(_SAMPLE_BYTES).splitlines()[:100])
        text.seek(0)
        for number, line in enumerate(text, start=1):
            yield number, _cells(line, delimiter)


def _sheet_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    import openpyxl

    with _open_bytes(path) as raw:
        try:
            sheet = openpyxl.load_workbook(raw, read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()
            for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield number, ["" if value is None else str(value) for value in values]
        # A damaged workbook raises whatever the zip and XML parsers under openpyxl do.
        except Exception as error:
            raise FileError(
                f"Cannot read {path} as a workbook ({error}). Save it again as XLSX or CSV."
            ) from error
