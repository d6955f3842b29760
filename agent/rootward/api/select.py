"""Causal feature selection from a table."""

import logging
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd
from msgspec import Struct

from rootward.blankets.blanket import Blanket, Relation
from rootward.blankets.cfp import check_count, prioritised
from rootward.blankets.sample import Sample
from rootward.blankets.scfe import shifted_members, stable_members
from rootward.blankets.search import MOST_MEMBERS
from rootward.model.errors import InputError
from rootward.tables.features import Features, features_of, named
from rootward.tables.files import TableSource, read_table
from rootward.tables.names import folded
from rootward.tables.table import DecimalMark, Table
from rootward.tables.time_column import is_time_name

log = logging.getLogger(__name__)


class Feature(Struct, frozen=True, kw_only=True):
    name: str
    relation: Relation | None
    """To the outcome; None outside its Markov blanket."""
    correlation: float
    shifted: bool | None
    """Whether it is distributed differently in the target; None without one."""
    selected: bool


class Selection(Struct, frozen=True, kw_only=True):
    method: Literal["cfp", "scfe"]
    outcome: str
    selected: tuple[str, ...]
    """Best first."""
    blanket: tuple[str, ...]
    dropped: tuple[str, ...]
    """The members of the blanket that SCFE took out."""
    features: tuple[Feature, ...]
    """Those that are selected or in the blanket."""
    rows: int
    left_out: dict[str, str]
    """The columns that are not features, each with the reason."""
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        decoded: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return decoded


def select(
    table: TableSource,
    outcome: str,
    k: int | None = None,
    target: TableSource | None = None,
    *,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
) -> Selection:
    """Chooses the columns from which to predict `outcome`.

    With `k`, CFP gives that many. With `target`, a sample from where the model will be used, SCFE
    gives those that still hold there. Bad input raises `InputError`. The notes are logged too.
    """
    if (k is None) == (target is None):
        raise InputError("give either k, the number of features, or a target table")
    if k is not None:
        check_count(k)
    source = _table(table, {folded(str(outcome))}, decimal, encoding)
    expected = {folded(str(name)) for name in source.frame.columns}
    there = None if target is None else _table(target, expected, decimal, encoding)
    selection = _selection(features_of(source, str(outcome), there), k)
    for note in selection.notes:
        log.warning("%s", note)
    return selection


def _table(
    table: TableSource, expected: set[str], decimal: DecimalMark | None, encoding: str
) -> Table:
    def is_expected(name: str) -> bool:
        return folded(name) in expected or is_time_name(name)

    if isinstance(table, pd.DataFrame) and isinstance(table.index, pd.DatetimeIndex):
        table = table.sort_index(kind="stable")
    return read_table(table, is_expected, encoding=encoding, decimal=decimal)


def _selection(features: Features, k: int | None) -> Selection:
    names, candidates = features.names, np.arange(1, len(features.names))
    blanket = Blanket(Sample(features.source), 0, candidates)
    order: list[int] = prioritised(blanket, candidates).tolist()
    members = order[: len(blanket.members)]
    if features.target is None:
        shifted, chosen = None, order[:k]
    else:
        shifted = shifted_members(blanket, features.source, features.target)
        chosen = sorted(stable_members(blanket, features.source, features.target), key=order.index)
    correlations, taken = blanket.sample.correlations(0), set(chosen)
    return Selection(
        method="scfe" if k is None else "cfp",
        outcome=names[0],
        selected=tuple(names[i] for i in chosen),
        blanket=tuple(names[i] for i in members),
        dropped=tuple(names[i] for i in members if k is None and i not in taken),
        features=tuple(
            Feature(
                name=names[i],
                relation=blanket.relation(i) if i in members else None,
                correlation=round(float(correlations[i]), 3),
                shifted=None if shifted is None else i in shifted,
                selected=i in taken,
            )
            for i in order[: max(len(members), len(chosen))]
        ),
        rows=features.source.shape[1],
        left_out=features.left_out,
        notes=(*features.notes, *_caveats(blanket, names, k)),
    )


def _caveats(blanket: Blanket, names: list[str], k: int | None) -> Iterator[str]:
    sample, members, outcome = blanket.sample, blanket.members, repr(names[0])
    if k is not None and k >= len(names):
        yield f"There are only {len(names) - 1} features, so all are selected."
    if not members:
        yield f"No feature shows a linear link to {outcome} beyond chance."
    if len(members) == MOST_MEMBERS:
        yield f"The search stopped at {MOST_MEMBERS} members, so the blanket may have more."
    determined = sample.determined_by(members)
    if determined[0]:
        yield f"{outcome} is an exact function of {named([names[i] for i in members])}."
    if repeats := [names[i] for i in np.flatnonzero(determined) if i and i not in members]:
        yield f"Collinear with the blanket, and so of no further use: {named(repeats)}."
    complete = sample.complete_rows([0, *members])
    if not complete.all():
        gappy = [names[i] for i in members if not sample.complete_rows([i]).all()]
        yield f"The blanket rests on the {complete.sum():,} rows with no gap in {named(gappy)}."
    if (worth := sample.correlation_matrix([0, *members])[1]) < complete.sum() / 2:
        yield f"Neighbouring rows are so alike that they count as about {worth:,.0f}."
