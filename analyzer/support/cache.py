"""A disk cache for compiled code and shoe-independent indexes. It never holds a result.

Each entry carries a checksum, so a damaged or unwritable cache costs time and nothing else.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from analyzer.support.errors import FileError
from analyzer.support.writing import atomic_path

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_IMPORT = re.compile(rb"^\s*from (analyzer[\w.]*) import (\w+)", re.MULTILINE)
_ROOT = Path(__file__).parents[2]
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def entry_path(function: Callable[..., Any], key: object) -> Path:
    """Where to keep what `function` makes for `key`. A change to its source moves the place."""
    sources = [_read_source(module) for module in sorted(_modules_under(function.__module__))]
    identity = repr((sys.version, np.__version__, function.__module__, key)).encode()
    digest = hashlib.sha256(identity + b"".join(sources)).hexdigest()
    return _folder() / f"{function.__name__}-{digest[:24]}.bin"


def load(path: Path) -> Any | None:
    """The stored value, or None if it is missing or damaged."""
    try:
        stored = memoryview(path.read_bytes())
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return pickle.loads(payload) if _checksum(path, payload) == checksum else None


def store(path: Path, payload: bytes) -> None:
    """Keep a pickle, if the cache can be written."""
    try:
        with atomic_path(path) as scratch:
            scratch.write_bytes(_checksum(path, payload) + payload)
    except FileError:
        _announce_unwritable()


def disk_cached(build: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep what `build` returns in memory and on disk, keyed by its arguments' repr."""
    built: dict[str, Result] = {}

    @wraps(build)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = repr((args, kwargs))
        if key not in built:
            path = entry_path(build, key)
            value = load(path)
            if value is None:
                announce_compiling()
                value = build(*args, **kwargs)
                store(path, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
            built[key] = value
        return built[key]

    return cached


@cache
def announce_compiling() -> None:
    logging.getLogger("analyzer").info("Compiling for this machine.")


@cache
def _announce_unwritable() -> None:
    logging.getLogger("analyzer").info(
        "The cache cannot be written, so the next run compiles again. "
        "Set BJSWITCH_CACHE_DIR to a folder that you can write."
    )


def _folder() -> Path:
    if chosen := os.environ.get("BJSWITCH_CACHE_DIR"):
        return Path(chosen)
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen) / "bjswitch"
    from platformdirs import user_cache_path

    return user_cache_path("bjswitch")


def _checksum(path: Path, payload: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(payload)
    return digest.digest()


def _modules_under(module: str) -> set[str]:
    """`module` and our modules that it imports, however deep: a kernel may inline any."""
    found: set[str] = set()
    pending = {module}
    while pending:
        found.add(name := pending.pop())
        for package, member in _IMPORT.findall(_read_source(name)):
            pending |= {package.decode(), (package + b"." + member).decode()} - found
    return found


@cache
def _read_source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""
