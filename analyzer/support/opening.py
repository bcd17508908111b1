"""Opening users' files, whatever their encoding and whether or not they are gzipped."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from analyzer.support.errors import FileError

SAMPLE_BYTES = 1 << 16
_LINES_BETWEEN_REPORTS = 1 << 13

ShareRead = Callable[[float], None]
"""Told now and then how much of a file has been read, from 0 to 1."""


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    problem: str = ""
    """Why the cells cannot be trusted, as a phrase; empty if they can."""


new_row = cast(Callable[[tuple[int, list[str], str]], Row], partial(tuple.__new__, Row))
"""`Row._make` at a third of the cost, for the loops that make millions."""


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as raw:
            zipped = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if zipped else raw
    except (OSError, EOFError, zlib.error) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise FileError(f"Cannot read {path}: {reason}. Check the name and the file.") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open text in UTF-8, UTF-16, UTF-32 or Windows-1252, gzipped or not."""
    with open_bytes(path) as raw:
        encoding = _encoding(raw.read(SAMPLE_BYTES))
        raw.seek(0)
        errors = "as-windows-1252" if encoding == "utf-8-sig" else "replace"
        yield io.TextIOWrapper(raw, encoding=encoding, errors=errors)


def numbered_lines(path: Path, progress: ShareRead | None = None) -> Iterator[tuple[int, str]]:
    with open_text(path) as text:
        file = text.fileno()
        for number, line in enumerate(text, start=1):
            if progress and not number % _LINES_BETWEEN_REPORTS:
                progress(os.lseek(file, 0, os.SEEK_CUR) / max(os.fstat(file).st_size, 1))
            # Joining files leaves a byte-order mark at the start of each.
            yield number, line.lstrip("\ufeff")


def _encoding(sample: bytes) -> str:
    if sample.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    return "utf-8-sig"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are taken one by one, since the first may come a long way in."""
    bad = cast(UnicodeDecodeError, error)
    return bad.object[bad.start : bad.end].decode("cp1252", "replace"), bad.end


codecs.register_error("as-windows-1252", _as_windows_1252)
