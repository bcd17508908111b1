"""Workbooks, JSON Lines and Parquet, with their typed values turned into rows of text."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from analyzer.support.errors import FileError
from analyzer.support.opening import Row, ShareRead, numbered_lines, open_bytes

_LINES_FOR_KEYS = 10_000
_PARQUET_BATCH = 1 << 16
# Numbers stay as they were written, so that money never passes through a float.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def sheet_names(path: Path) -> list[str]:
    """The worksheets, with hidden ones last."""
    with _workbook(path) as book:
        return [sheet.title for sheet in _sheets(book)]


def sheet_rows(path: Path, name: str | None, progress: ShareRead | None = None) -> Iterator[Row]:
    """The rows of the named sheet, or of the first that is not hidden."""
    with _workbook(path) as book:
        sheet = _sheets(book)[0] if name is None else book[name]
        stated_rows = sheet.max_row or 0
        sheet.reset_dimensions()
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if progress and not number % 1024:
                progress(number / stated_rows if number <= stated_rows else 0)
            yield Row(number, list(map(_text, values)))


def json_rows(path: Path, progress: ShareRead | None = None) -> Iterator[Row]:
    """First the keys, as line 0, and then each line's object."""
    first = (_json_object(line) for _, line in islice(numbered_lines(path), _LINES_FOR_KEYS))
    keys = list(dict.fromkeys(key for record in first for key in record or ()))
    yield Row(0, [key.strip() for key in keys])
    for number, line in numbered_lines(path, progress):
        if not line.strip() or line.startswith("```"):
            continue
        record = _json_object(line)
        cells = list(map(_text, map(record.get, keys))) if record else []
        if "\\ud" in line or "\\uD" in line:
            # An escape can spell half of a surrogate pair, which no output could encode.
            cells = [cell.encode(errors="replace").decode() for cell in cells]
        if record is None:
            yield Row(number, [], "the line is not one JSON object")
        elif record.keys().isdisjoint(keys):
            yield Row(number, [], "the line has none of the keys of the others")
        else:
            yield Row(number, cells)


def parquet_rows(path: Path, progress: ShareRead | None = None) -> Iterator[Row]:
    """First the column names, as line 0, and then the records from 1."""
    import polars
    import polars.selectors

    try:
        table = polars.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        # Widening a single-precision 0.2 would add digits that were never meant.
        table = table.with_columns(polars.selectors.by_dtype(polars.Float32).cast(polars.String))
        yield Row(0, [name.strip() for name in table.collect_schema().names()])
        length = table.select(polars.len()).collect().item()
        for start in range(0, length, _PARQUET_BATCH):
            batch = table.slice(start, _PARQUET_BATCH).collect()
            for number, values in enumerate(batch.iter_rows(), start=start + 1):
                yield Row(number, list(map(_text, values)))
            if progress:
                progress((start + len(batch)) / length)
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException, OSError) as error:
        raise FileError(
            f"Cannot read {path} as Parquet ({error}). Export it again, and do not gzip it."
        ) from error


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    # Its warnings are about styles and extensions, which hold no values.
    warnings.filterwarnings("ignore", module="openpyxl")
    with open_bytes(path) as raw:
        try:
            yield openpyxl.load_workbook(raw, read_only=True, data_only=True)
        # A damaged workbook raises whatever the zip and XML parsers under openpyxl do.
        except Exception as error:
            raise FileError(
                f"Cannot read {path} as a workbook ({error}). Save it again as XLSX or CSV."
            ) from error


def _sheets(book: Any) -> list[Any]:
    return sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")


def _json_object(line: str) -> dict[str, object] | None:
    try:
        record = _JSON.decode(line.strip().removesuffix(","))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _text(value: object) -> str:
    """A list's items are joined by spaces, and a list of lists by bars."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        # Fifteen digits are what a spreadsheet shows; the rest is binary noise.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, list):
        if value and all(isinstance(item, list) for item in value):
            return " | ".join(" ".join(map(str, item)) for item in value).strip()
        return " ".join(map(str, value))
    return "" if value is None else str(value)
