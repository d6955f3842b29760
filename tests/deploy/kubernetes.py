"""A real Kubernetes API server on loopback. It admits objects, but runs no pod."""

import secrets
import subprocess
from contextlib import contextmanager

import trustme
import yaml

from tests.support.processes import Process, eventually, free_port, program

NAMESPACE = "restricted"


def _operator_type(kind):
    """A stand-in for one of Prometheus Operator's types, which takes any `spec`."""
    plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": anything}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def pod_of(deployment):
    """Pod Security only warns about a Deployment; it is the pods that it refuses."""
    template = deployment["spec"]["template"]
    metadata = {**template["metadata"], "name": deployment["metadata"]["name"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


class Kubernetes:
    def __init__(self, kubeconfig):
        self._options = [f"--kubeconfig={kubeconfig}", f"--namespace={NAMESPACE}"]
        self._env = {"HOME": str(kubeconfig.parent)}

    def run(self, name, *arguments, objects=()):
        command = [program(name), *map(str, arguments), *self._options]
        text = yaml.safe_dump_all(objects)
        return subprocess.run(
            command, input=text, capture_output=True, text=True, env=self._env, timeout=120
        )

    def dry_run(self, objects):
        """The server's complaints about the objects and their pods."""
        pods = [pod_of(one) for one in objects if one["kind"] == "Deployment"]
        options = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
        result = self.run("kubectl", "create", *options, "-f", "-", objects=[*objects, *pods])
        assert bool(result.returncode) == bool(result.stderr), result.stderr
        return result.stderr


def _kubeconfig(folder, port, token):
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path = folder / "kubeconfig"
    path.touch(0o600)
    path.write_text(yaml.safe_dump(config))
    return path


def _etcd(folder):
    port = free_port()
    clients, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
    command = [program("etcd"), f"--data-dir={folder / 'etcd'}", "--unsafe-no-fsync"]
    command += [f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"]
    command += [f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"]
    return Process([*command, f"--initial-cluster=default={peers}"], folder / "etcd.log", port)


def _server(folder, etcd_port, token):
    authority, port, key = trustme.CA(), free_port(), folder / "key.pem"
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.private_key_pem.write_to_path(key)
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
    flags = {
        "etcd-servers": f"http://127.0.0.1:{etcd_port}",
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "tls-cert-file": folder / "cert.pem",
        "tls-private-key-file": key,
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": "test",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "endpoint-reconciler-type": "none",
        "disable-admission-plugins": "ServiceAccount",
    }
    command = [program("kube-apiserver"), *(f"--{flag}={value}" for flag, value in flags.items())]
    return Process(command, folder / "server.log", port)


@contextmanager
def api_server(folder):
    token = secrets.token_hex()
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    metadata = {"name": NAMESPACE, "labels": labels}
    objects = [{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}]
    objects += map(_operator_type, ("ServiceMonitor", "PrometheusRule"))
    with _etcd(folder) as etcd, _server(folder, etcd.port, token) as server:
        kubernetes = Kubernetes(_kubeconfig(folder, server.port, token))
        eventually(lambda: kubernetes.run("kubectl", "get", "--raw=/readyz").stdout == "ok", 180)
        created = kubernetes.run("kubectl", "create", "-f", "-", objects=objects)
        assert created.returncode == 0, created.stderr
        kubernetes.run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield kubernetes
