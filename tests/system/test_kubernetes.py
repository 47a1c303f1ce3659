"""The rendered manifests, against a real API server and as the processes that they describe."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import ROOT, certify, status_of, until

TOOLS = Path(os.environ["TEST_TOOLS"])


def render(name):
    return subprocess.run(
        [TOOLS / "kubectl", "kustomize", ROOT / "deploy/kubernetes" / name], capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True)
    (folder / "tokens").write_text("test,test,test,system:masters\n")
    etcd = "http://127.0.0.1:22379"
    commands = [
        f"etcd --listen-client-urls {etcd} --advertise-client-urls {etcd} --listen-peer-urls http://127.0.0.1:22380",
        f"kube-apiserver --etcd-servers {etcd} --cert-dir . --secure-port 26443 --bind-address 127.0.0.1"
        " --advertise-address 127.0.0.1 --endpoint-reconciler-type none --token-auth-file tokens"
        " --service-account-key-file key --service-account-signing-key-file key --service-account-issuer test"
        " --service-cluster-ip-range 10.0.0.0/24 --disable-admission-plugins ServiceAccount",
    ]
    with (folder / "log").open("w") as log:
        servers = [
            subprocess.Popen([TOOLS / name, *flags], cwd=folder, stderr=log)
            for name, *flags in map(str.split, commands)
        ]

    def run(*arguments, manifests=None):
        access = [
            "--server",
            "https://127.0.0.1:26443",
            "--token",
            "test",
            "--insecure-skip-tls-verify",
            "--cache-dir",
            folder,
        ]
        environment = {"KUBECONFIG": os.devnull}
        return subprocess.run(
            [TOOLS / "kubectl", *access, *arguments], input=manifests, env=environment, capture_output=True, text=True
        )

    try:
        until(lambda: run("get", "--raw", "/readyz").returncode == 0, 120)
        yield run
    finally:
        for server in servers:
            server.kill()


@pytest.mark.parametrize("name", ["base", "offline-models"])
def test_the_api_server_accepts_the_manifests_and_their_pods(kubectl, name):
    applied = kubectl("apply", "--warnings-as-errors", "--validate=strict", "-f", "-", manifests=render(name))
    assert applied.returncode == 0, applied.stderr
    for deployment in (each for each in yaml.safe_load_all(render(name)) if each["kind"] == "Deployment"):
        pod = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": deployment["metadata"],
            "spec": deployment["spec"]["template"]["spec"],
        }
        admitted = kubectl("create", "--dry-run=server", "-f", "-", manifests=yaml.dump(pod))
        assert admitted.returncode == 0, admitted.stderr
        del pod["spec"]["securityContext"]
        assert (
            "violates PodSecurity" in kubectl("create", "--dry-run=server", "-f", "-", manifests=yaml.dump(pod)).stderr
        )


def test_the_services_run_with_the_arguments_and_variables_that_are_rendered(cluster):
    objects = {
        (each["kind"], each["metadata"]["name"].split("-")[0]): each
        for each in yaml.safe_load_all(render("offline-models"))
    }
    models = cluster.run("fetch").stdout.strip()
    # A loopback address stands in for each pod's, and folders for its volumes.
    addresses, pods = {"worker": "127.0.0.2", "explorer": "127.0.0.3"}, {}
    certify(cluster.folder / "tls", *addresses.values())
    for name, address in addresses.items():
        (container,) = objects["Deployment", name]["spec"]["template"]["spec"]["containers"]
        (data := cluster.folder / name).mkdir()
        swaps = {
            "0.0.0.0": address,
            "worker:": f"{addresses['worker']}:",
            "/var/lib/exnav/data": str(data),
            "/var/lib/exnav/models": models,
            "/etc/exnav/tls": str(cluster.folder / "tls/secret"),
        }

        def local(text, swaps=swaps):
            for old, new in swaps.items():
                text = text.replace(old, new)
            return text

        variables = {key: local(value) for key, value in objects["ConfigMap", "exnav"]["data"].items()}
        pods[name] = cluster.start(
            *map(local, container["args"]),
            **variables,
            EXNAV_TOKEN="the-secrets-own-token",
            HF_ENDPOINT="http://127.0.0.1:0",
        )
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        assert pods[name].address == f"{address}:{ports[objects['Service', name]['spec']['ports'][0]['targetPort']]}"
        for probe in (container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")):
            assert status_of(f"http://{address}:{ports[probe['port']]}{probe['path']}") == 200
    explorer = pods["explorer"]
    assert explorer.scheme == "https"
    explorer.call("WatchJob", job_id=explorer.stream("c", ["a sleeping cat", "a tax return"]))
    session = explorer.session("c", query_text="kitten")
    assert explorer.call("NextExamples", session_id=session)["examples"][0]["item"]["text"] == "a sleeping cat"
