"""XLSX workbooks: text that stays text, and the same bytes for the same content."""

import io
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.writer.excel import ExcelWriter

from analyzer.support.writing import atomic_path, printable


def new_workbook() -> Any:
    """A workbook with no sheet yet: add each with its `create_sheet(title)`."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    workbook.properties.creator = "bjswitch"
    workbook.properties.created = workbook.properties.modified = datetime(2000, 1, 1)
    return workbook


def put(sheet: Any, row: int, column: int, value: str | float | None, **style: object) -> None:
    """Fill a cell, counting from 1. `style` sets its attributes, such as font or number_format."""
    cell = sheet.cell(row, column, printable(value) if isinstance(value, str) else value)
    if isinstance(value, str):
        # openpyxl would take =1+1 for a formula, and #N/A for an error.
        cell.data_type = "s"
    for attribute, setting in style.items():
        setattr(cell, attribute, setting)


def write_workbook(path: Path, workbook: Any) -> None:
    """Workbook.save would stamp the time on the document and on each file in its archive."""
    stamped = io.BytesIO()
    ExcelWriter(workbook, ZipFile(stamped, "w")).save()
    with atomic_path(path) as scratch, ZipFile(stamped) as source, ZipFile(scratch, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
