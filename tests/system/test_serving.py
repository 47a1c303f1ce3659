"""What any client may expect of a server: TLS in both HTTP versions, gzip, a fair share, and spreading connections."""

import itertools
import json
import os
import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from harness import ROOT, TICKETS, certify, until

SECRET = "limited-to-tickets"


@pytest.fixture(scope="module")
def contract():
    built = subprocess.run(
        [f"{os.environ['TEST_TOOLS']}/buf", "build", ROOT / "proto", "-o", "-"], capture_output=True, check=True
    )
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(built.stdout).file:
        pool.Add(file)
    return pool


def call(contract, channel, name, options=None, **fields):
    """A unary call by a default gRPC client, such as `CorpusService/GetCorpus`."""
    method = contract.FindMethodByName(f"exnav.v1.{name.replace('/', '.')}")
    request, response = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
    rpc = channel.unary_unary(f"/exnav.v1.{name}", request.SerializeToString, response.FromString)
    return rpc(json_format.ParseDict(fields, request()), **{"timeout": 60, **(options or {})})


def test_tls_serves_json_over_both_http_versions_and_a_renewed_certificate_needs_no_restart(embedded):
    variables = certify(embedded.folder / "tls", "127.0.0.1")
    server = embedded.start("serve", **variables)
    for version in "1.1", "2":
        url = f"https://{server.address}/exnav.v1.CorpusService/ListCorpora"
        curl = ["curl", "-sSf", f"--http{version}", "--cacert", variables["EXNAV_TLS_CA"], "-w", "%{http_version}"]
        reply, used = subprocess.run([*curl, "-d", "{}", url], capture_output=True, text=True).stdout.splitlines()
        assert (json.loads(reply)["corpora"], used) == ([], version)

    def served():
        host, port = server.address.split(":")
        return ssl.get_server_certificate((host, int(port)))

    first = served()
    certify(embedded.folder / "tls", "127.0.0.1")
    until(lambda: served() != first, 10)
    assert server.call("ListCorpora")["corpora"] == []


def test_a_client_may_compress_and_is_still_kept_to_its_corpora(embedded, contract):
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    (embedded.folder / "tokens.toml").write_text(
        f'token = [{{ secret = "{SECRET}", role = "explore", corpora = ["tickets"] }}]'
    )
    server = embedded.start("serve", "--tokens-file", embedded.folder / "tokens.toml")
    channel = grpc.insecure_channel(server.address, compression=grpc.Compression.Gzip)
    # Long enough that the client does compress it.
    search = {
        "query": {"content": {"text": "a late parcel " * 500}},
        "options": {"metadata": [("authorization", f"Bearer {SECRET}")]},
    }
    assert len(call(contract, channel, "ExplorationService/SearchSimilar", corpus_id="tickets", **search).matches) == 10
    with pytest.raises(grpc.RpcError, match="other corpora"):
        call(contract, channel, "ExplorationService/SearchSimilar", corpus_id="other", **search)


def test_calls_that_send_nothing_keep_nobody_out(embedded):
    server, finished = embedded.start("serve"), threading.Event()

    def silence():
        finished.wait()
        yield from ()

    # HTTP/2 limits the streams of one connection.
    channels = [grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)]) for _ in range(4)]
    try:
        for method in "IngestItems", "ListCorpora":
            opened = [
                channel.stream_unary(f"/exnav.v1.CorpusService/{method}").future(silence()) for channel in channels * 64
            ]
            time.sleep(1.5)
            assert server.call("WatchJob", job_id=server.stream(method, ["a text"]))["job"]["ingested"] == "1"
            assert not any(future.done() for future in opened)
    finally:
        finished.set()


def balancer(addresses):
    """Sends each new connection to the next address, as a Kubernetes Service does. Returns its own address."""
    listener = socket.create_server(("127.0.0.1", 0))

    def pipe(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def accept():
        for turn in itertools.count():
            client, _ = listener.accept()
            host, port = addresses[turn % len(addresses)].split(":")
            server = socket.create_connection((host, int(port)))
            for ends in (client, server), (server, client):
                threading.Thread(target=pipe, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"127.0.0.1:{listener.getsockname()[1]}"


def test_calls_spread_to_new_explorers_and_workers_as_connections_age(embedded, contract):
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    embedded.environment["EXNAV_CONNECTION_SECONDS"] = "1"
    workers = [embedded.start("worker") for _ in range(3)]
    worker_addresses = [workers[0].address]
    worker_url = balancer(worker_addresses)
    explorers = [embedded.start("serve", "--worker-url", worker_url) for _ in range(2)]
    explorer_addresses = [explorers[0].address]
    channel = grpc.insecure_channel(balancer(explorer_addresses))

    def search():
        query = {"content": {"text": "a late parcel"}}
        assert call(contract, channel, "ExplorationService/SearchSimilar", corpus_id="tickets", query=query).matches

    search()
    worker_addresses += [worker.address for worker in workers[1:]]
    explorer_addresses.append(explorers[1].address)
    until(lambda: search() or all('"served"' in process.log.read_text() for process in workers + explorers), 30)


def test_a_default_client_can_read_the_embeddings_of_long_texts(embedded, contract):
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    channel = grpc.insecure_channel(embedded.start("serve").address)
    books = [{"text": " ".join(f"{n:x}{letter}" for n in range(300_000))} for letter in "xyz"]
    reply = call(contract, channel, "EmbeddingService/Embed", corpus_id="tickets", contents=[*books, {"text": "short"}])
    assert [embedding.terms_truncated for embedding in reply.embeddings] == [True, True, True, False]
    assert all(len(embedding.values) == 384 and embedding.terms for embedding in reply.embeddings)


def test_embedding_stops_when_its_caller_gives_up(embedded, contract):
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    server = embedded.start("serve")
    channel = grpc.insecure_channel(server.address)

    def embed(count, **options):
        abstracts = [{"text": TICKETS.read_text()[:3000]}] * count
        call(contract, channel, "EmbeddingService/Embed", options, corpus_id="tickets", contents=abstracts)

    def work_done():
        """In the processor's ticks, which do not depend on what else the machine runs."""
        return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]))

    embed(2)
    start = work_done()
    embed(32)
    for_32 = work_done() - start
    with pytest.raises(grpc.RpcError):
        embed(256, timeout=0.2)
    start = work_done()
    time.sleep(2)
    assert work_done() - start < for_32 / 2
