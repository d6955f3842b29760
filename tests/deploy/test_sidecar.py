import pytest
import yaml

from deploy.monitoring.files import ROOT
from tests.deploy.containers import checked_pod_config
from tests.deploy.kubernetes import pod_of

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("kubernetes")]


@pytest.fixture
def objects():
    return list(yaml.safe_load_all((ROOT / "deploy/sidecar.yaml").read_text()))


@pytest.fixture
def pod(objects):
    return objects[-1]["spec"]["template"]["spec"]


def test_it_is_admitted_at_the_restricted_level(kubernetes, objects):
    assert kubernetes.dry_run(objects) == ""


def test_a_pod_that_may_gain_privileges_is_refused(kubernetes, objects, pod):
    pod["initContainers"][0]["securityContext"]["allowPrivilegeEscalation"] = True
    assert "forbidden: violates PodSecurity" in kubernetes.dry_run([pod_of(objects[-1])])


def test_a_misspelt_field_is_refused(kubernetes, objects, pod):
    pod["initContainers"][0]["livenesProbe"] = {}
    assert "unknown field" in kubernetes.dry_run(objects)


def test_it_never_holds_the_application_back_and_only_one_replica_alerts(objects, pod, tmp_path):
    (sidecar,) = pod["initContainers"]
    assert sidecar["restartPolicy"] == "Always"
    assert [key for key in sidecar if key.endswith("Probe")] == ["livenessProbe"]
    config = yaml.safe_load(checked_pod_config(pod, objects, tmp_path))
    assert config["http"]["listen"] == f"0.0.0.0:{sidecar['livenessProbe']['httpGet']['port']}"
    assert config["kafka"]["group"]
