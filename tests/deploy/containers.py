"""Checks a container's command and config as they would be inside it."""

import os
from base64 import b64decode
from pathlib import Path

from rootward.cli.arguments import parser
from tests.support.agent import rootward


def checked_config(arguments, files, env, root):
    """The config's text, once `rootward check` has passed it. `files` has the mounts' contents."""
    path = parser().parse_args(arguments).config
    for name, text in files.items():
        for folder in {str(Path(mounted).parent) for mounted in files}:
            text = text.replace(folder, f"{root}{folder}")
        moved = Path(f"{root}{name}")
        moved.parent.mkdir(parents=True, exist_ok=True)
        moved.write_text(text)
    result = rootward("check", "--config", f"{root}{path}", env=os.environ | env)
    assert result.returncode == 0, result.stderr
    return files[str(path)]


def checked_pod_config(pod, objects, root):
    """The same for the container named rootward, with the Secrets and ConfigMaps in `objects`."""
    data = {
        one["metadata"]["name"]: {
            key: b64decode(value).decode() if one["kind"] == "Secret" else value
            for key, value in one.get("data", {}).items()
        }
        | one.get("stringData", {})
        for one in objects
        if one["kind"] in ("Secret", "ConfigMap")
    }
    sources = {
        volume["name"]: volume.get("secret", {}).get("secretName")
        or volume.get("configMap", {}).get("name")
        for volume in pod["volumes"]
    }
    containers = pod.get("initContainers", []) + pod["containers"]
    (container,) = (one for one in containers if one["name"] == "rootward")
    files = {
        f"{mount['mountPath']}/{key}": text
        for mount in container["volumeMounts"]
        if sources[mount["name"]]
        for key, text in data[sources[mount["name"]]].items()
    }
    env = {
        key: value
        for source in container.get("envFrom", [])
        for key, value in data[source["secretRef"]["name"]].items()
    }
    return checked_config(container["args"], files, env, root)
