"""Refuses a `--report` that could not be written, before the work that it would hold."""

import os
from collections.abc import Iterable
from pathlib import Path

from rootward.model.errors import InputError


def check_report_path(path: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Leaves the disk as it is, so a run that fails later costs no earlier report."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"--report {path} is a folder; name a file in it")
    if path.exists():
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"--report would overwrite the input {path}")
        is_writable = os.access(path, os.W_OK)
    elif (folder := path.resolve().parent).is_dir():
        is_writable = os.access(folder, os.W_OK | os.X_OK)
    else:
        raise InputError(f"--report {path}: there is no folder {folder}")
    if not is_writable:
        raise InputError(f"--report {path}: no permission to write there")
