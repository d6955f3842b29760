"""From a cohort to a finding. The heavy libraries load only once there are events enough."""

from itertools import product

import numpy as np
from msgspec.structs import replace

from rootward.config.lifetimes import Lifetimes
from rootward.model.errors import InputError
from rootward.model.series import MetricType
from rootward.model.status import GraphState
from rootward.survival.options import FEWEST_EVENTS
from rootward.survival.result import RootCauseGraph
from rootward.survival.tracking.finding import Finding, Subject
from rootward.survival.tracking.units import Census, Cohort
from rootward.survival.wording.headline import headline
from rootward.survival.wording.terms import counted
from rootward.topology.catalogue import TOTAL_PARTS, listing


def subject_of(settings: Lifetimes) -> Subject:
    return Subject(",".join(settings.unit_labels), settings.failure.text, float(settings.early))


def has_enough_events(cohort: Cohort) -> bool:
    return cohort.census.failed >= FEWEST_EVENTS


def explained(subject: Subject, cohort: Cohort) -> Finding:
    if not has_enough_events(cohort):
        return finding(subject, cohort, "insufficient_data", _too_few(subject, cohort.census))
    try:
        graph = _graph(subject, cohort)
    except InputError as error:
        return finding(subject, cohort, "inconclusive", f"There is no graph: {error}")
    status: GraphState = "found" if graph.root_causes else "inconclusive"
    return finding(subject, cohort, status, f"{headline(graph)}.", graph)


def finding(
    subject: Subject,
    cohort: Cohort,
    status: GraphState,
    reason: str,
    graph: RootCauseGraph | None = None,
) -> Finding:
    return Finding(
        subject=subject,
        scope=cohort.scope,
        time=cohort.time,
        status=status,
        reason=" ".join([reason, *warnings(cohort.census)]),
        census=cohort.census,
        graph=graph,
    )


def warnings(census: Census) -> list[str]:
    if census.failed_early <= census.failed:
        return []
    return [
        f"Most failures ({census.failed_early:,}) came inside the early window, and are left "
        "out; shorten `early`, or set `running` if the signal appears only with a failure."
    ]


def _too_few(subject: Subject, census: Census) -> str:
    units = counted(subject.terms, census.failed + census.censored)
    return (
        f"Too few failures: {census.failed} of the {units} that outlived the early window, where "
        f"a graph needs {FEWEST_EVENTS}."
    )


def _graph(subject: Subject, cohort: Cohort) -> RootCauseGraph:
    from rootward.survival.study import study
    from rootward.survival.tracking.covariates import covariates

    ages = np.array([unit.lifetime for unit in cohort.units])
    failed = np.array([unit.failed is not None for unit in cohort.units])
    entries = np.array([unit.entry(subject.early) for unit in cohort.units])
    profiles = [unit.profile for unit in cohort.units if unit.profile]
    table, notes = covariates(profiles, entries, ages, failed)
    # A unit gets its labels at birth, so its metrics cannot have caused them.
    metrics, labels = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    forbidden = product(metrics.columns, labels.columns)
    graph = study(table, ages, failed, entries=entries, forbidden=forbidden)
    terms = replace(subject.terms, rates=tuple(filter(_is_counter, metrics.columns)))
    return replace(graph, notes=(*graph.notes, *notes), terms=terms)


def _is_counter(covariate: str) -> bool:
    name = covariate.partition("{")[0]
    if (listed := listing(name).metric_type) is None:
        return name.endswith(("_total", *TOTAL_PARTS))
    return listed == MetricType.COUNTER
