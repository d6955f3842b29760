"""A root cause graph from a table of lifetimes."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rootward.model.errors import check_choice
from rootward.survival.knowledge import Arrow
from rootward.survival.options import GraphMethod, HazardModel
from rootward.survival.result import RootCauseGraph, Terms
from rootward.survival.screening import check_events
from rootward.survival.study import outcome_name, study
from rootward.tables.age_unit import age_unit_of
from rootward.tables.files import TableSource, read_table
from rootward.tables.names import bare, folded
from rootward.tables.survival_table import column_named, lifetimes_of
from rootward.tables.table import DecimalMark


def root_cause_graph(
    table: TableSource,
    duration: str,
    event: str,
    at: float | None = None,
    *,
    entry: str | None = None,
    unit: str = "unit",
    method: GraphMethod = "lifetimes",
    model: HazardModel = "cox",
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
    required: Iterable[Arrow] = (),
    forbidden: Iterable[Arrow] = (),
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
) -> RootCauseGraph:
    """Finds why some units fail early, from a DataFrame or a file with one row for each unit.

    The column `duration` is a unit's age when it was last observed, and `event` whether it then
    failed. `entry` is its age when it came under observation, if that was not at birth. Every other
    column is a covariate, unless it is in `ignore`. `at` is the age of interest, by default the
    median age at failure. `required` and `forbidden` are pairs of cause and effect, in which
    `event` stands for the failure. `unit` is what the sentences call a row, such as "disk". Bad
    input raises `InputError`.
    """
    check_choice("method", method, GraphMethod)
    check_choice("model", model, HazardModel)
    check_choice("decimal", decimal or ".", DecimalMark)
    expected = {folded(str(duration)), folded(str(event))}
    cells = read_table(
        table,
        lambda name: not expected.isdisjoint((folded(name), bare(name))),
        encoding=encoding,
        decimal=decimal,
        # Or the versions 1.1 and 1.10 would be one number.
        as_text=bool(categorical),
    )
    lifetimes = lifetimes_of(cells, duration, event, entry, _names(categorical), _names(ignore))
    check_events(lifetimes.events, where=f"column {event!r}: ")
    names = lifetimes.covariates.columns.tolist()
    outcome = outcome_name(names)

    def node(name: str) -> str:
        found = column_named(name, list(dict.fromkeys([*names, outcome, duration, event])))
        return found if found in names else outcome

    graph = study(
        lifetimes.covariates,
        lifetimes.durations,
        lifetimes.events,
        entries=lifetimes.entries,
        at=at,
        method=method,
        model=model,
        categorical=lifetimes.categorical,
        required=[(node(cause), node(effect)) for cause, effect in required],
        forbidden=[(node(cause), node(effect)) for cause, effect in forbidden],
    )
    terms = Terms(unit=unit.strip() or "unit", event=event, age_unit=age_unit_of(cells, duration))
    return replace(graph, notes=(*lifetimes.notes, *graph.notes), terms=terms)


def _names(given: Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
