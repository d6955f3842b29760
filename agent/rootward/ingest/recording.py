"""Reads record values back from a file, one on each line."""

import gzip
import math
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rootward.ingest.batch import Batch, Partition

BATCH_RECORDS = 10_000


def read_recording(path: Path) -> Iterator[Batch]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        yield from batched((line.removeprefix(BOM_UTF8) for line in file), path.name)


def batched(lines: Iterable[bytes], name: str) -> Iterator[Batch]:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    while chunk := list(islice(numbered, BATCH_RECORDS)):
        numbers, values = zip(*chunk, strict=True)
        yield Batch(Partition(name, -1), numbers, values, [math.nan] * len(values))
