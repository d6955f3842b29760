from pathlib import Path

import pytest

from rootward.config.kafka_options import client_options
from rootward.config.load import load_config
from rootward.model.errors import InputError

GOOD = """\
kafka:
  brokers: ["127.0.0.1:9092"]
  topics: [metrics]
  format: prometheus-json
step: 15s
slos:
  - name: errors
    objective: 99.9
    bad: 'requests_total{code=~"5.."}'
    total: requests_total
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_text(text, encoding=encoding)
        return load_config(tmp_path / "config.yaml")

    return loaded


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("topics:", "topcs:", "line 3: kafka.topcs: unknown key; did you mean 'topics'?"),
        ("step:", "Step:", "line 5: Step: unknown key; did you mean 'step'?"),
        ("objective:", "objectiv:", "line 8: slos[0].objectiv: unknown key; did you mean 'obj"),
        ("99.9", "100", "line 8: slos[0].objective: must be a percentage below 100"),
        ("99.9", "0.999", "line 8: slos[0].objective: must be a percentage"),
        ("99.9", ".nan", "line 8: slos[0].objective: must be a percentage"),
        ("99.9", "high", "line 8: slos[0].objective: expected `float"),
        ("prometheus-json", "prometheus_json", "did you mean 'prometheus-json'?"),
        ("15s", "soon", "line 5: step: 'soon' is not a duration"),
        ("15s", "0s", "line 5: step: must be between"),
        ("    total: requests_total\n", "", "line 7: slos[0].total: is required"),
        ("total: requests_total", "total: rate(x[5m])", "line 10: slos[0].total: 'rate(x[5m])' is"),
        ('"5.."', '"5(."', "line 9: slos[0].bad:"),
        ("99.9", "99.9\n    above: 3", "line 9: slos[0].above: has no meaning"),
        ("step: 15s", "step: 15s\nstep: 30s", "line 6: step is set twice"),
        ("127.0.0.1:9092", "127.0.0.1", "line 2: kafka.brokers[0]: expected HOST:PORT"),
        ("  format: prometheus-json\n", "", "line 1: kafka.format: is required"),
        ("  topics", "\ttopics", "line 3: indent with spaces"),
        ("step: 15s", "step:\xa015s", "line 5: has a no-break space"),
        ("kafka:", "```yaml\nkafka:", "line 1: remove the Markdown code fence"),
        ("step: 15s", "http:", "line 5: http: is empty"),
        ("step: 15s", "kinds: {latncy: [x]}", "did you mean 'latency'?"),
        ("step: 15s", "  options: {fetch_max_byte: 1}", "line 5: kafka.options.fetch_max_byte: is"),
        ("step: 15s", "  sasl: {username: a, password: {env: UNSET}}", "UNSET is not set"),
        ("step: 15s", "  tls: {ca_file: absent.pem}", "line 5: kafka.tls.ca_file: names"),
        ("step: 15s", "x: &x [*x]", "nested too deeply"),
    ],
)
def test_an_error_names_the_key_and_line(load, old, new, expected):
    with pytest.raises(InputError) as raised:
        load(GOOD.replace(old, new))
    assert expected in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("text", ["", "just words", "[1, 2]", "\x00"])
def test_other_files_are_refused(load, text):
    with pytest.raises(InputError):
        load(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_load(load, encoding):
    assert load(GOOD.replace("\n", "\r\n"), encoding).slos[0].objective == 99.9


def test_secrets_reach_the_client_and_nothing_else(load, tmp_path, monkeypatch):
    monkeypatch.setenv("USER_NAME", "agent")
    (tmp_path / "password").write_text("hunter2\n")
    sasl = f"  sasl: {{username: {{env: USER_NAME}}, password: {{file: {tmp_path}/password}}}}"
    extra = f"{sasl}\n  tls: true\n  options: {{api_version: 2.1, fetch.max.bytes: 5}}"
    config = load(GOOD.replace("step: 15s", extra))
    options = client_options(config.kafka, {"api_version": None, "fetch_max_bytes": None})
    assert options["security_protocol"] == "SASL_SSL"
    assert (options["sasl_plain_username"], options["sasl_plain_password"]) == ("agent", "hunter2")
    assert (options["api_version"], options["fetch_max_bytes"]) == ((2, 1), 5)
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize(
    "password", ["*hunter2", "!hunter2 x", '"hunter2', "[hunter2]", "a: hunter2"]
)
def test_a_broken_line_does_not_leak_its_secret(load, password):
    with pytest.raises(InputError) as raised:
        load(GOOD.replace("step: 15s", f"  sasl:\n    username: a\n    password: {password}"))
    assert "hunter2" not in str(raised.value)


def test_a_number_in_quotes_is_a_duration(load):
    assert load(GOOD.replace("15s", '"30"')).step == 30


def test_the_example_config_is_valid():
    assert load_config(Path(__file__).parents[2] / "config.yaml").baseline_rows == 1440
