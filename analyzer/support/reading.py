"""The one reader of users' files, which takes them as people really save them.

It gives any table as rows of text. `records` finds a header in them, and `numbers` reads cells.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from analyzer.support import typed_files
from analyzer.support.delimited import choose_delimiter, delimited_rows
from analyzer.support.errors import FileError
from analyzer.support.opening import SAMPLE_BYTES, Row, ShareRead, open_bytes, open_text

_JSON_LINE = re.compile(r'^\s*\{\s*"', re.MULTILINE)
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"


class Source(NamedTuple):
    """A table in a file. Its kind comes from the content, never from the name."""

    path: Path
    kind: Literal["delimited", "workbook", "json", "parquet"]
    part: str | None = None
    """The delimiter, or the sheet's name."""

    @classmethod
    def of(cls, path: Path) -> "Source":
        with open_bytes(path) as raw:
            magic = raw.read(4)
        if magic == b"PK\x03\x04":
            return cls(path, "workbook")
        if magic == b"PAR1":
            return cls(path, "parquet")
        if magic == _OLD_OR_LOCKED_WORKBOOK:
            raise FileError(
                f"{path} is an old or password-protected workbook. Save it as plain XLSX or CSV."
            )
        with open_text(path) as text:
            start = text.read(SAMPLE_BYTES).lstrip()
        if re.match(r'\[\s*\{\s*"|\{\s*\n\s*"', start):
            raise FileError(
                f"{path} is one JSON document. Save it as JSON Lines, one object a line, or as CSV."
            )
        if _JSON_LINE.search("\n".join(start.split("\n", 5)[:5])):
            return cls(path, "json")
        return cls(path, "delimited", choose_delimiter(path))

    def rows(self, progress: ShareRead | None = None) -> Iterator[Row]:
        """The rows that are not empty, with their cells trimmed."""
        if self.kind == "delimited":
            rows = delimited_rows(self.path, self.part or ",", progress)
        elif self.kind == "workbook":
            rows = typed_files.sheet_rows(self.path, self.part, progress)
        elif self.kind == "json":
            rows = typed_files.json_rows(self.path, progress)
        else:
            rows = typed_files.parquet_rows(self.path, progress)
        return (row for row in rows if any(row.cells) or row.problem)


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of delimited text, a workbook's first sheet, JSON Lines or Parquet.

    The last two give their column names first, as line 0.
    """
    return Source.of(path).rows()
