import pytest
import yaml

from rootward.config.load import load_config
from rootward.model.errors import InputError
from tests.support.notifying import MINIMAL_CONFIG

URL = "http://127.0.0.1:1/hush"


def loaded(folder, notify):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(MINIMAL_CONFIG | {"notify": notify}))
    return load_config(path).notify


@pytest.mark.parametrize(
    ("notify", "problem"),
    [
        ({"slack": [{"url": "hooks.test/hush"}]}, "slack[0].url: must be an http"),
        ({"teams": [{"url": "http://[hush"}]}, "teams[0].url: must be an http"),
        ({"grafana": [{"url": "http://host.test:hush/"}]}, "grafana[0].url: must be an http"),
        ({"webhook": [{"url": "file:///hush"}]}, "webhook[0].url: must be an http"),
        ({"alertmanager": [{"url": f"{URL}\nx"}]}, "alertmanager[0].url: must be an http"),
        ({"slack": [{}]}, "url: or `token` is required"),
        ({"slack": [{"token": "hush"}]}, "channel: is required"),
        ({"slack": [{"url": URL, "channel": "ops"}]}, "channel: needs a token"),
        ({"grafana": [{"url": URL, "token": "hush\nX: y"}]}, "token: must hold one line"),
        ({"webhook": [{"url": URL, "headers": {"Key: hush": "x"}}]}, "headers: has a name"),
        ({"teams": [{"url": URL, "name": "a"}] * 2}, "two entries named 'teams-a'"),
        ({"slak": []}, "did you mean 'slack'"),
        ({"slack": [{"uri": URL}]}, "did you mean 'url'"),
        ({"slack": URL}, "slack: expected `list`"),
        ({"timeout": 0}, "timeout: must be more than zero"),
    ],
)
def test_a_fault_is_named_without_the_secret(tmp_path, notify, problem):
    with pytest.raises(InputError) as raised:
        loaded(tmp_path, notify)
    assert problem in str(raised.value)
    assert "hush" not in str(raised.value)


def test_secrets_come_from_the_environment_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK", URL)
    (tmp_path / "hook").write_text(URL + "\n")
    hooks = [{"url": {"env": "HOOK"}}, {"url": {"file": str(tmp_path / "hook")}}]
    notify = loaded(tmp_path, {"slack": hooks})
    assert {name: hook.url.reveal() for name, hook in notify.destinations()} == {
        "slack": URL,
        "slack-2": URL,
    }
    assert "hush" not in repr(notify)
