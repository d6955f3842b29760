"""Opens a table: a DataFrame, Parquet, or delimited text or a saved reply that may be gzipped."""

import gzip
import io
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import webencodings  # type: ignore[import-untyped, unused-ignore]

from rootward.model.errors import InputError, needs_extra
from rootward.tables import limits
from rootward.tables.delimited import parse_delimited
from rootward.tables.saved_reply import is_json, parse_replies
from rootward.tables.table import DecimalMark, Table

_GZIP, _PARQUET, _ZIP = b"\x1f\x8b", b"PAR1", b"PK\x03\x04"
_BLOCK = 1024 * 1024

TableSource = pd.DataFrame | str | os.PathLike[str]


def read_table(
    source: TableSource,
    is_expected: Callable[[str], bool] = lambda _: False,
    *,
    encoding: str = "utf-8",
    decimal: DecimalMark | None = None,
    as_text: bool = False,
) -> Table:
    """The cells as they were given. `is_expected` knows a name that a file's header has."""
    if isinstance(source, pd.DataFrame):
        return Table(source, decimal)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"the table must be a DataFrame or a path, not a {type(source).__name__}")
    path = Path(source)
    try:
        data = _contents(path)
        if data.startswith(_PARQUET):
            return Table(_parquet(data), decimal)
        if data.startswith(_ZIP):
            raise InputError("it is a workbook or a zip archive; save the table as CSV")
        text = _text(data, encoding)
        del data
        if is_json(text):
            return parse_replies(text)
        return parse_delimited(text, is_expected, decimal, as_text=as_text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_bytes(path: Path) -> bytes:
    try:
        return _contents(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _contents(path: Path) -> bytes:
    try:
        _check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return _bounded(gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut off") from None
    except OSError as error:
        raise InputError(error.strerror) from None


def _bounded(file: io.BufferedIOBase) -> bytes:
    data = io.BytesIO()
    while block := file.read(_BLOCK):
        _check_bytes(data.tell() + len(block))
        data.write(block)
    return data.getvalue()


def _check_bytes(size: int) -> None:
    if size > limits.MOST_BYTES:
        raise InputError(f"it holds more than the {limits.MOST_BYTES >> 20} MiB allowed")


def _text(data: bytes, encoding: str) -> str:
    try:
        return str(webencodings.decode(data, encoding, errors="strict")[0])
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding such as windows-1252") from None
    except UnicodeError:
        raise InputError(
            f"it is not {encoding} text; save it as UTF-8, or name its encoding with --encoding"
        ) from None


def _parquet(data: bytes) -> pd.DataFrame:
    try:
        import pyarrow.parquet  # type: ignore[import-untyped, import-not-found, unused-ignore]
    except ImportError:
        raise InputError(f"reading Parquet {needs_extra('parquet')}") from None
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        about = file.metadata
        limits.check_size(about.num_rows, about.num_columns)
        _check_bytes(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        frame: pd.DataFrame = file.read(use_threads=False).to_pandas(use_threads=False)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"it is not readable Parquet: {' '.join(str(error).split())}") from None
    return frame
