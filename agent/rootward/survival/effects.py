"""Total effects, with the adjustment sets that the graph gives.

A Cox model that leaves out a mediator mixes frail units with robust ones, which shrinks its
coefficient. So the model keeps all direct causes, and each unit's fitted log hazard is then
regressed on the variable and its adjustment set. With no mediator that is the Cox coefficient
itself, and with linear ones it is the sum over the paths.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

import numpy as np
from msgspec.structs import asdict
from scipy.special import chdtrc

from rootward.model.arrays import Floats
from rootward.survival.cohort import CodedCohort, Variable, independent_columns
from rootward.survival.comparisons import Ratios, Route, comparisons_of
from rootward.survival.graph import Graph
from rootward.survival.hazards import Fit, Hazards, NoFitError
from rootward.survival.result import Contrast, Effect
from rootward.survival.separation import separates

_BENT = 0.001
_EVENTS_PER_COEFFICIENT = 2
_MOST_MIXED_EDGES = 4


class Effects:
    def __init__(self, hazards: Hazards, found: Graph, presumed: Graph, outcome: str) -> None:
        self._hazards, self._cohort = hazards, hazards.cohort
        self._found, self._graph, self._outcome = found, presumed, outcome
        self._ancestors = presumed.possible_ancestors(outcome)
        self._weights = hazards.entry_weights(presumed.parents[outcome])

    def straightened(self) -> CodedCohort:
        """The cohort, with whole numbers as a quantity where their effects lie on a line."""
        variables = dict(self._cohort.variables)
        for name in self._ancestors:
            if (numbers := variables[name].numbers) is not None and self._is_line(name, numbers):
                variables[name] = Variable(numbers, numbers=numbers)
        return replace(self._cohort, variables=variables)

    def ranked(self) -> list[Effect]:
        """By how much the log hazard varies with each ancestor."""
        everything = self._all_covariates() if self._ancestors else None
        found = [self._effect(name, everything) for name in sorted(self._ancestors)]
        return [effect for _, effect in sorted(found, key=lambda pair: -pair[0])]

    def _effect(self, name: str, everything: Fit | None) -> tuple[float, Effect]:
        variable, parents = self._cohort.variables[name], self._parents(name)
        adjusted, through = self._adjustment(self._graph, name, parents)
        total, naive = self._total(name, adjusted, through), None
        if everything and self._is_free(name, everything):
            span = everything.spans[name]
            naive = Ratios(everything.coefficients[span], everything.covariance[span, span])
        neighbours = self._found.neighbours[name]
        otherwise = [
            self._total(name, self._adjustment(self._found, name, parents ^ turned)[0])
            for turned in _reversals(neighbours)
        ]
        blank = [None] * len(variable.scale)
        contrasts = [
            Contrast(level=level, **asdict(estimate), all_covariates=plain, if_reversed=other)
            for level, estimate, plain, other in zip(
                variable.labels[1:],
                total.estimates(variable),
                naive.estimates(variable) if naive else blank,
                otherwise[-1].estimates(variable) if otherwise else blank,
                strict=True,
            )
        ]
        clearest = max(contrasts, key=lambda c: max(c.interval[0], -c.interval[1]))
        return float(np.std(variable.columns @ total.values)), Effect(
            **asdict(clearest),
            variable=name,
            reference=variable.labels[0],
            levels=tuple(contrasts) if variable.levels else (),
            step=variable.step,
            adjusted_for=tuple(adjusted),
            through=tuple(through),
            assumes=tuple((n, name) if n in parents else (name, n) for n in sorted(neighbours)),
            separates=separates(self._cohort, name),
            comparisons=comparisons_of(self._cohort, name, total, naive, otherwise),
        )

    def _parents(self, name: str) -> set[str]:
        """A direct cause gets no credit for what passes along an undirected edge."""
        is_direct = name in self._graph.parents[self._outcome]
        return self._graph.parents[name].union(self._graph.neighbours[name] if is_direct else ())

    def _adjustment(
        self, graph: Graph, name: str, parents: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """The variables to hold fixed, and the mediators.

        The parents close every back door. The other causes of the mediators and of the outcome
        only take away noise.
        """
        downstream = graph.possible_descendants(name, avoiding=parents)
        mediators = downstream & self._ancestors
        causes = set(parents).union(*(graph.parents[n] for n in {*mediators, self._outcome}))
        return sorted(causes - downstream - {name}), sorted(mediators)

    def _total(self, name: str, adjusted: list[str], through: Collection[str] = ()) -> Ratios:
        # The variable is in the model even with no edge, so a weak direct path is not lost.
        fit = self._hazards.fit({name, *self._graph.parents[self._outcome]})
        design, span = self._cohort.design([name, *adjusted]), self._cohort.spans([name])[name]
        # Where the adjustment set fixes the variable, as a host fixes its zone, the variable wins.
        design = design[:, independent_columns(design)]
        design = design - np.average(design, axis=0, weights=self._weights)
        weighted = design.T * self._weights
        inverse = np.linalg.inv(weighted @ design)
        solver = inverse[span] @ weighted
        log_hazards = fit.log_hazards - np.average(fit.log_hazards, weights=self._weights)
        paths = solver @ self._cohort.design(fit.spans)
        noise = solver * (log_hazards - design @ (inverse @ (weighted @ log_hazards)))
        routes = {}
        for cause in sorted(fit.spans.keys() & through):
            own, variable = fit.spans[cause], self._cohort.variables[cause]
            shifts = None if variable.levels else paths[:, own.start] * variable.scale
            routes[cause] = Route(paths[:, own] @ fit.coefficients[own], shifts)
        covariance = paths @ fit.covariance @ paths.T + noise @ noise.T
        return Ratios(paths @ fit.coefficients, covariance, routes)

    def _is_line(self, name: str, numbers: Floats) -> bool:
        adjusted, _ = self._adjustment(self._graph, name, self._parents(name))
        total = self._total(name, adjusted)
        line = np.linalg.lstsq(self._cohort.variables[name].columns, numbers - numbers.mean())[0]
        precision = np.linalg.pinv(total.covariance)
        off = total.values - line * (line @ precision @ total.values) / (line @ precision @ line)
        return bool(chdtrc(len(line) - 1, off @ precision @ off) > _BENT)

    def _all_covariates(self) -> Fit | None:
        width = sum(len(variable.scale) for variable in self._cohort.variables.values())
        if width * _EVENTS_PER_COEFFICIENT > self._cohort.events.sum():
            return None
        try:
            return self._hazards.fit(self._cohort.variables)
        except NoFitError:
            return None

    def _is_free(self, name: str, fit: Fit) -> bool:
        """Whether the other variables of a model leave all of this one to be estimated."""
        if fit.estimated.all():
            return True
        last = [*(other for other in fit.spans if other != name), name]
        free = independent_columns(self._cohort.design(last))
        return bool(free[self._cohort.spans(last)[name]].all())


def _reversals(neighbours: set[str]) -> list[set[str]]:
    """Each set of edges that may point the other way, with the whole last. Of many, only that."""
    count = len(neighbours)
    sizes = range(1, count + 1) if count <= _MOST_MIXED_EDGES else [count]
    return [set(turned) for size in sizes for turned in combinations(sorted(neighbours), size)]
