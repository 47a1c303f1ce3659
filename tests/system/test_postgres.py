"""PostgreSQL as operators have it set up."""

import shutil
from pathlib import Path

import pytest
from harness import TICKETS, certify, query, until


def test_a_database_with_no_store_is_not_taken_for_an_empty_one(cluster):
    assert "holds no ExNav store" in cluster.run("corpora", "list", check=False).stderr
    assert query(cluster, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


@pytest.fixture
def authority(cluster):
    """Turns TLS on, and gives the file of the authority that signed the server's certificate."""
    variables = certify(cluster.folder / "tls", "127.0.0.1")
    data = Path(query(cluster, "SHOW data_directory")[0])
    for variable, name in ("EXNAV_TLS_CERT", "server.crt"), ("EXNAV_TLS_KEY", "server.key"):
        shutil.chown(shutil.copy(variables[variable], data / name), data.stat().st_uid)

    def switch(setting):
        query(cluster, f"ALTER SYSTEM SET ssl = {setting}")
        query(cluster, "SELECT pg_reload_conf()")
        until(lambda: query(cluster, "SHOW ssl") == [setting])

    switch("on")
    yield variables["EXNAV_TLS_CA"]
    switch("off")


def test_the_servers_certificate_is_checked_as_libpq_would(cluster, authority):
    cluster.run("ingest", TICKETS, "--corpus", "c")
    url, stranger = cluster.environment["EXNAV_DATABASE_URL"], certify(cluster.folder / "other")["EXNAV_TLS_CA"]

    def connects(settings, system_roots=stranger):
        command = ["corpora", "list", "--database-url", f"{url}?{settings}"]
        cluster.environment["SSL_CERT_FILE"] = system_roots
        return cluster.run(*command, check=False).returncode == 0

    assert connects("sslmode=require")
    assert connects(f"sslmode=require&sslrootcert={authority}")
    assert not connects(f"sslmode=require&sslrootcert={stranger}")
    for settings in "sslmode=verify-full", "sslrootcert=system":
        assert connects(settings, system_roots=authority) and not connects(settings)
