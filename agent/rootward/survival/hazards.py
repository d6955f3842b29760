"""Hazard models and survival curves. The only module that knows lifelines."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, Mask
from rootward.model.errors import InputError
from rootward.survival.cohort import CodedCohort, independent_columns
from rootward.survival.options import HazardModel
from rootward.survival.screening import listed
from rootward.survival.separation import separates, spared_levels

_PRIOR_SPREAD = 1.5
"""Of a standardised coefficient, in a model that has no finite maximum without a prior."""
_RUNAWAY = 8
"""A standardised coefficient or error beyond this is on its way to infinity."""


class NoFitError(InputError):
    pass


@dataclass(frozen=True)
class Fit:
    """Log hazard ratios of `Cohort.design(spans)`; zero for the columns that others fix."""

    spans: dict[str, slice]
    coefficients: Floats
    covariance: Floats
    estimated: Mask
    log_likelihood: float
    log_hazards: Floats
    """Of each unit, against the mean."""


class Hazards:
    """Fits each set of a cohort's variables once."""

    def __init__(self, cohort: CodedCohort, model: HazardModel) -> None:
        self.cohort, self._model = cohort, model
        self._fits: dict[tuple[str, ...], Fit] = {}

    def fit(self, names: Iterable[str]) -> Fit:
        key = tuple(sorted(set(names)))
        if key not in self._fits:
            self._fits[key] = self._fit(key)
        return self._fits[key]

    def survival(self, names: Iterable[str], at: float) -> Floats:
        """Each unit's predicted chance of outliving `at`."""
        frame, _ = self._frame(sorted(names), self._model)
        with _quiet():
            fitter = self._fitter(frame, sorted(names), self._model)
            time = _order(self.cohort, np.array([at]))[0] if self._model == "cox" else at
            return np.ravel(fitter.predict_survival_function(frame, times=[time]))

    def proportionality(self, names: Iterable[str]) -> dict[str, float]:
        """P-values of a trend in each variable's Schoenfeld residuals, corrected for its levels."""
        from lifelines.statistics import proportional_hazard_test

        if not (names := sorted(names)):
            return {}
        frame, kept = self._frame(names, "cox")
        p_values = np.ones(len(kept))
        with _quiet():
            test = proportional_hazard_test(self._fitter(frame, names, "cox"), frame, "rank")
        p_values[kept] = np.nan_to_num(test.p_value, nan=1)
        return {
            name: min(1.0, float(p_values[span].min() * len(p_values[span])))
            for name, span in self.cohort.spans(names).items()
        }

    def _fit(self, names: tuple[str, ...]) -> Fit:
        frame, kept = self._frame(names, self._model)
        coefficients, covariance = np.zeros(len(kept)), np.zeros((len(kept), len(kept)))
        with _quiet():
            fitter = self._fitter(frame, names, self._model)
            coefficients[kept], covariance[np.ix_(kept, kept)] = _ratios(fitter, frame, self._model)
        return Fit(
            self.cohort.spans(names),
            coefficients,
            covariance,
            kept,
            float(fitter.log_likelihood_),
            self.cohort.design(names) @ coefficients,
        )

    def _frame(self, names: Iterable[str], model: HazardModel) -> tuple[pd.DataFrame, Mask]:
        design, durations = self.cohort.design(names), self.cohort.durations
        kept = independent_columns(design)
        if model == "cox":
            times = _order(self.cohort, durations)
        else:
            times = np.maximum(durations, durations[durations > 0].min() / 2)
        frame = pd.DataFrame(design[:, kept], columns=[f"x{n:05}" for n in range(kept.sum())])
        return frame.assign(time=times, event=self.cohort.events), kept

    def _fitter(self, frame: pd.DataFrame, names: Iterable[str], model: HazardModel) -> Any:
        """A fitted model, with a weak prior only if it has no finite maximum without one."""
        from lifelines import CoxPHFitter, WeibullAFTFitter

        hopeless = any(
            spared_levels(self.cohort, name) or separates(self.cohort, name) for name in names
        )
        for penalised in (True,) if hopeless else (False, True):
            penalty = penalised / (len(frame) * _PRIOR_SPREAD**2)
            fitter = (CoxPHFitter if model == "cox" else WeibullAFTFitter)(penalizer=penalty)
            # lifelines' steps overshoot where a rare level has a large effect.
            for step in (0.95, 0.3) if model == "cox" else (None,):
                try:
                    fitter.fit(frame, "time", "event", fit_options=step and {"step_size": step})
                except (ValueError, np.linalg.LinAlgError):
                    continue
                ratios, covariance = _ratios(fitter, frame, model)
                sizes = np.abs([*ratios, *np.sqrt(np.diag(covariance))])
                if (sizes < (np.inf if penalised else _RUNAWAY)).all():
                    return fitter
                break
        raise NoFitError(
            f"the {model} model of {listed(names) or 'the durations'} does not converge"
        )


def _order(cohort: CodedCohort, times: Floats) -> Floats:
    """The failure times passed. That is all a Cox model sees, and lifelines is faster on ties."""
    failures = np.unique(cohort.durations[cohort.events])
    return np.searchsorted(failures, times, side="right").astype(float)


def _ratios(fitter: Any, frame: pd.DataFrame, model: HazardModel) -> tuple[Floats, Floats]:
    """The log hazard ratios and their covariance."""
    values, covariance = np.asarray(fitter.params_), np.asarray(fitter.variance_matrix_)
    if model == "cox":
        return values, covariance
    # A Weibull model's log hazard ratio is minus its shape times its log time ratio.
    where = fitter.params_.index.get_loc
    slopes = [where(("lambda_", column)) for column in frame.columns[:-2]]
    log_shape = where(("rho_", "Intercept"))
    shape = np.exp(values[log_shape])
    jacobian = -shape * np.eye(len(values))[slopes]
    jacobian[:, log_shape] = ratios = -shape * values[slopes]
    return ratios, jacobian @ covariance @ jacobian.T


def kaplan_meier(durations: Floats, events: Mask, times: Floats) -> Floats:
    from lifelines import KaplanMeierFitter

    with _quiet():
        return np.asarray(
            KaplanMeierFitter().fit(durations, events).survival_function_at_times(times)
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """lifelines warns on the way to a good fit as well as a bad one, so results are checked."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
