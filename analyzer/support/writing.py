"""Writing files so that nothing is lost and users' text stays text."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

from analyzer.support.errors import FileError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{os.urandom(6).hex()}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.encode(errors="backslashreplace"))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, files that are inputs, repeated or not writable."""
    sources = [source for source in inputs if os.path.exists(source)]
    claimed: set[str] = set()
    for output in filter(None, outputs):
        if os.path.abspath(output).startswith(("/dev/std", "/dev/fd/", "/proc/")):
            raise _unwritable(output, "it is a stream, not a file")
        target = os.path.realpath(output)
        if target in claimed:
            raise _unwritable(output, "it is named for two outputs")
        claimed.add(target)
        if os.path.exists(target):
            if not os.path.isfile(target):
                raise _unwritable(output, "it is a folder or a device")
            if any(output.samefile(source) for source in sources):
                raise _unwritable(output, "it is also an input")
        folder = next(parent for parent in Path(target).parents if os.path.exists(parent))
        if not folder.is_dir():
            raise _unwritable(output, f"{folder} is a file, not a folder")
        if not os.access(folder, os.W_OK):
            raise _unwritable(output, f"{folder} is read-only")


def picture_format(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise FileError(f"Cannot tell what picture {path} should be. End it in .png, .svg or .pdf.")
    return kind


def as_ratio(value: Fraction) -> str:
    """Always "p/q", also for a whole number."""
    return f"{value.numerator}/{value.denominator}"


def spell_net(net: Fraction) -> str:
    """As a key in JSON: "-1.5", "0"."""
    return f"{float(net):.15g}"


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that they cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character)[0] == "C" else character
        for character in text
    )


def spreadsheet_text(text: str) -> str:
    """Users' text for a CSV cell: a leading apostrophe keeps it from running as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _unwritable(path: Path, reason: str) -> FileError:
    return FileError(f"Cannot write {path}: {reason}. Choose another place for the output.")
