import subprocess
import sys

import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

from rootward import select
from rootward.estimators import CFPSelector, SCFESelector
from tests.support.family import family

# The selectors take NumPy and pandas, and claim no other array library.
CHECKS = [
    pytest.param(estimator, check, id=f"{type(estimator).__name__}-{check.func.__name__}")
    for selector in (CFPSelector(k=2), SCFESelector())
    for estimator, check in estimator_checks_generator(selector)
    if "array_api" not in check.func.__name__
]


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_cfp_ranks_as_the_function_does():
    features = family()
    selector = CFPSelector(k=5).fit(features.drop(columns="y"), features["y"])
    expected = select(features, "y", k=8).selected
    assert tuple(selector.feature_names_in_[selector.ranking_.argsort()]) == expected
    assert set(selector.get_feature_names_out()) == set(expected[:5])


def test_a_pipeline_with_scfe_survives_an_intervention_on_the_children():
    source, target = family(), family(seed=1, fixed=["son", "daughter"])
    known, unknown = source.pop("y"), target.pop("y")
    model = make_pipeline(SCFESelector(), LinearRegression())
    assert model.fit(source, known).score(target, unknown) < 0
    assert model.fit(source, known, scfeselector__X_target=target).score(target, unknown) > 0.65


@pytest.mark.process
def test_the_function_does_not_import_scikit_learn():
    code = "import sys, rootward; rootward.select; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
