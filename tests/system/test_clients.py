"""The example clients, against a real server."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import ROOT

GENERATE = "-m grpc_tools.protoc -I ../../../proto --python_out=. --pyi_out=. --grpc_python_out=. ../../../proto/exnav/v1/*.proto"
COMMANDS = {
    "python": f"cd python && {sys.executable} {GENERATE} && {sys.executable} client.py",
    "node": "cd node && npm ci --silent --no-audit --no-fund >&2 && node client.js",
    "curl": "./client.sh curl",
    "grpcurl": "./client.sh grpcurl",
}


@pytest.mark.parametrize("client", COMMANDS)
def test_a_client_finds_the_animals(embedded, client):
    for folder in "proto", "examples":
        shutil.copytree(ROOT / folder, embedded.folder / folder)
    command = f"{COMMANDS[client]} {embedded.start('serve').address}"
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:{os.environ['TEST_TOOLS']}"}
    done = subprocess.run(
        command, shell=True, cwd=embedded.folder / "examples/clients", env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    things = [line.split()[2] for line in done.stdout.splitlines()]
    animals = sum(thing in ("cat", "dog", "horse", "rabbit") for thing in things)
    assert animals >= 28 and len(things) - animals <= 4


def test_health_and_both_versions_of_reflection_are_served(embedded):
    def grpcurl(*arguments):
        return subprocess.run(
            [f"{os.environ['TEST_TOOLS']}/grpcurl", "-plaintext", *arguments], capture_output=True, text=True
        ).stdout

    address = embedded.start("serve").address
    assert '"SERVING"' in grpcurl(
        "-d", '{"service": "exnav.v1.ExplorationService"}', address, "grpc.health.v1.Health/Check"
    )
    import grpc
    from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

    assert (
        "exnav.v1.ExplorationService"
        in ProtoReflectionDescriptorDatabase(grpc.insecure_channel(address)).get_services()
    )
    assert "grpc.reflection.v1.ServerReflection" in grpcurl(address, "list")
