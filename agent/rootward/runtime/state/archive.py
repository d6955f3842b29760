"""The snapshot file: a ZIP of NumPy arrays, each with its CRC, and no pickle.

`format` holds the version, and `contents` a MessagePack document that refers to the other arrays.
"""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rootward.model.errors import InputError
from rootward.runtime.state.migration import from_format_1
from rootward.runtime.state.saved import Snapshot

FORMAT_VERSION = 2


class DamagedError(Exception):
    pass


def write_snapshot(path: Path, snapshot: Snapshot) -> None:
    """At every moment `path` is either the old snapshot or the whole new one."""
    arrays: dict[str, Any] = {"format": np.array(FORMAT_VERSION)}

    def name_of(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = str(len(arrays))
        arrays[name] = value
        return name

    contents = msgspec.msgpack.encode(snapshot, enc_hook=name_of)
    unfinished = path.with_suffix(".unfinished")
    try:
        with unfinished.open("wb") as file:
            np.savez(file, allow_pickle=False, contents=np.frombuffer(contents, np.uint8), **arrays)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read_snapshot(path: Path) -> Snapshot:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                # NumPy stops at the end of an array's data, which may be before its CRC is checked.
                if member := archive.testzip():
                    raise DamagedError(f"{member} has a wrong checksum")
            file.seek(0)
            return _decoded(np.load(file, allow_pickle=False), path)
        except (InputError, MemoryError):
            raise
        # A flipped bit in a ZIP's directory can end in almost any exception.
        except Exception as error:
            raise DamagedError(str(error) or type(error).__name__) from None


def _decoded(arrays: Mapping[str, Any], path: Path) -> Snapshot:
    if (version := int(arrays["format"])) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}, from a newer Rootward; upgrade, or move the file away"
        )
    contents = arrays["contents"].tobytes()
    snapshot = msgspec.msgpack.decode(
        contents, type=Snapshot, dec_hook=lambda _, name: arrays[name]
    )
    return from_format_1(snapshot) if version == 1 else snapshot
