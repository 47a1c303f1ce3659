"""TLS, metrics, logs, overload, draining, S3 sources and backups."""

import http.client
import json
import os
import signal
import subprocess

import pytest
from harness import TICKETS, Refused, direct, status_of, until


def put_object(key, file):
    credentials = f"{os.environ['AWS_ACCESS_KEY_ID']}:{os.environ['AWS_SECRET_ACCESS_KEY']}"
    signing = [
        "--aws-sigv4",
        "aws:amz:us-east-1:s3",
        "--user",
        credentials,
        "-H",
        "x-amz-content-sha256: UNSIGNED-PAYLOAD",
    ]
    subprocess.run(["curl", "-sSf", *signing, "-T", file, f"{os.environ['AWS_ENDPOINT']}/exnav/{key}"], check=True)


def test_mutual_tls_guards_an_explorer_and_its_worker(embedded):
    def certify(name, *options):
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        subprocess.run(
            ["openssl", "req", "-x509", *key, *files, *options], cwd=embedded.folder, check=True, capture_output=True
        )
        return ["--tls-cert", embedded.folder / f"{name}.pem", "--tls-key", embedded.folder / f"{name}.key"]

    certify("authority")
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    signed, stranger = (
        certify("signed", *leaf, "-CA", "authority.pem", "-CAkey", "authority.key"),
        certify("stranger", *leaf),
    )
    trust, demand = (
        ["--tls-ca", embedded.folder / "authority.pem"],
        ["--tls-client-ca", embedded.folder / "authority.pem"],
    )
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    worker = embedded.start("worker", *signed, *demand)
    explorer = embedded.start("serve", *signed, *demand, *trust, "--worker-url", worker.address)
    search = ["search", "--corpus", "tickets", "--text", "refund", "--server", explorer.address]
    assert len(embedded.json(*search, *trust, *signed)) == 10
    for credentials in [], trust, [*trust, *stranger]:
        assert embedded.run(*search, *credentials, check=False).returncode == 1


def test_metrics_and_logs_tell_what_happened_but_no_content_or_secret(cluster):
    server = cluster.start("serve", EXNAV_TOKEN="a-secret-of-some-length")
    server.call("WatchJob", job_id=server.stream("c", ["confidential words"]))
    session = server.session("c", query_text="confidential query")
    with pytest.raises(Refused):
        server.tell(session, "confidential id")
    metrics = direct.open(f"{server.metrics}/metrics").read().decode()
    for line in (
        'exnav_rpc_seconds_count{method="SubmitLabels",code="NotFound"} 1',
        'stage="embed"',
        "exnav_queue_depth",
    ):
        assert line in metrics
    log = server.log.read_text()
    served = [entry for entry in map(json.loads, log.splitlines()) if entry["message"] == "served"]
    assert len({entry["span"]["request_id"] for entry in served}) == len(served) == 5
    assert "confidential" not in log + metrics and "a-secret" not in log


def slow_call(server):
    """A call that is in progress until the rest of its body is sent."""
    connection = http.client.HTTPConnection(server.address)
    connection.request("POST", "/exnav.v1.CorpusService/ListCorpora", b"{", {"content-length": "2"})
    return connection


def is_busy(server):
    try:
        server.call("ListCorpora")
    except Refused as refusal:
        return refusal.status == "RESOURCE_EXHAUSTED"


def test_an_overloaded_server_refuses_and_a_stopping_one_finishes_its_calls(embedded):
    server = embedded.start("serve", "--max-calls", "2", "--drain-seconds", "1")
    pending = [slow_call(server), slow_call(server)]
    until(lambda: is_busy(server) or pending.append(slow_call(server)))
    server.process.send_signal(signal.SIGTERM)
    until(lambda: status_of(f"{server.metrics}/readyz") == 503)
    with pytest.raises(subprocess.TimeoutExpired):
        server.process.wait(2)
    statuses = []
    for connection in pending:
        connection.sock.send(b"}")
        statuses.append(connection.getresponse().status)
    assert statuses.count(200) == 2
    assert server.process.wait(10) == 0


def test_a_source_may_be_an_s3_prefix_or_object_under_a_root(cluster):
    (cluster.folder / "note.md").write_text("# A note")
    for key in "in/notes/a.md", "in/notes/deeper/b%20c.md", "in-private/x.md":
        put_object(key, cluster.folder / "note.md")
    put_object("in/tickets.csv", TICKETS)
    cluster.start("worker")
    address = cluster.start("serve", "--worker-url", "127.0.0.1:0", "--ingest-root", "s3://exnav/in").address
    assert cluster.json("ingest", "s3://exnav/in/notes/", "--corpus", "notes", "--server", address)["ingested"] == 2
    assert cluster.json("corpora", "item", "notes", "deeper/b c.md")["text"] == "# A note"
    assert (
        cluster.json("ingest", "s3://exnav/in/tickets.csv", "--corpus", "tickets", "--server", address)["ingested"]
        == 240
    )
    for outside in "s3://exnav/in-private", "s3://exnav/in/../in-private":
        assert cluster.run("ingest", outside, "--corpus", "x", "--server", address, check=False).returncode == 1
