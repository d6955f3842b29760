"""Labelled incidents, read from `FOLDER/<set>/<case>/{metrics.csv.gz,case.json}`."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

MIN_CASES_TO_AVERAGE = 6


@dataclass(frozen=True)
class Case:
    name: str
    table: pd.DataFrame
    """`time`, then one column for each `service/metric`."""
    outcome: str
    start: float
    roots: frozenset[str]
    graph: tuple[tuple[str, str], ...]

    @property
    def normal_rows(self) -> int:
        return int((self.table["time"] < self.start).sum())

    def outcome_moves(self) -> bool:
        """Whether two incident rows, and a tenth of them, leave the normal 0.5 to 99.5% range."""
        normal, incident = np.split(self.table[self.outcome].to_numpy(), [self.normal_rows])
        low, high = np.nanquantile(normal, [0.005, 0.995])
        outside = np.count_nonzero((incident < low) | (incident > high))
        return outside >= max(2, len(incident) / 10)

    def without_roots(self) -> "Case | None":
        """As if the true causes were not monitored. None if the outcome is one of their series."""
        theirs = [name for name in self.table if name.partition("/")[0] in self.roots]
        is_own = self.outcome in theirs
        return None if is_own else replace(self, table=self.table.drop(columns=theirs))

    def healthy_windows(self, count: int) -> list["Case"]:
        """The last stretches of normal rows, each posing as an incident after the rows before."""
        length = min(len(self.table) - self.normal_rows, self.normal_rows // 5)
        ends = range(self.normal_rows, self.normal_rows - count * length, -length)
        return [
            replace(self, table=self.table[:end], start=self.table["time"].iloc[end - length])
            for end in ends
        ]

    def rank_of_root(self, services: Sequence[str]) -> float:
        """The place of the best-ranked true cause, from 1; infinite if none is ranked."""
        return next((i for i, name in enumerate(services, 1) if name in self.roots), np.inf)


def read_sets(folder: Path, only: Collection[str] = ()) -> dict[str, list[Case]]:
    sets: dict[str, list[Case]] = {}
    for labels in sorted(folder.glob("*/*/case.json")):
        name = labels.parent.parent.name
        if not only or name in only:
            sets.setdefault(name, []).append(_read_case(labels))
    if not sets:
        raise SystemExit(f"no <set>/<case>/case.json under {folder}")
    return sets


def distinct(cases: Iterable[Case]) -> list[Case]:
    """Cases with the same outcome, values and first incident row count once."""

    def content(case: Case) -> tuple[str, int, bytes]:
        values = case.table.drop(columns="time").dropna(axis=1, how="all").sort_index(axis=1)
        rows = pd.util.hash_pandas_object(values.astype(float), index=False)
        return case.outcome, case.normal_rows, rows.to_numpy().tobytes()

    return list({content(case): case for case in cases}.values())


def system_of(name: str) -> str:
    """Sets whose names begin with the same word are left out of a fit together."""
    return name.partition("_")[0]


def large_enough(sets: dict[str, list[Case]]) -> dict[str, list[Case]]:
    """The sets that count towards a mean."""
    return {name: cases for name, cases in sets.items() if len(cases) >= MIN_CASES_TO_AVERAGE}


def top(ranks: Sequence[float]) -> np.ndarray:
    """Top-1 and top-3 accuracy."""
    return (np.array(ranks)[:, None] <= [1, 3]).mean(axis=0)


def _read_case(labels: Path) -> Case:
    known = json.loads(labels.read_text())
    graph = labels.parent.parent / "graph.csv"
    return Case(
        name=labels.parent.name,
        table=pd.read_csv(labels.with_name("metrics.csv.gz")).copy(),
        outcome=known["outcome"],
        start=known["incident_start"],
        roots=frozenset(known["root_services"]),
        graph=tuple(map(tuple, pd.read_csv(graph).to_numpy())) if graph.exists() else (),
    )
