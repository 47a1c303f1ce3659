"""`exnav backup` and `exnav restore`, from and to both kinds of store; and the question before a deletion."""

import itertools
import os
import pty
import subprocess
import threading

import pytest
from contents import contents
from harness import EXNAV, TICKETS, Site, create_database


@pytest.fixture
def other(tmp_path):
    (folder := tmp_path / "other").mkdir()
    site = Site(folder)
    yield site
    for process in site.processes:
        process.kill()


def points(start, count):
    return [{"item_id": str(n), "content": {"vector": {"values": [1, n % 7, n % 11]}}} for n in range(start, count)]


@pytest.mark.parametrize("target", ["embedded", "cluster"])
def test_a_restored_store_is_whole_and_outlives_its_original(site, other, target):
    site.run("ingest", TICKETS, "--corpus", "tickets")
    server = site.start("serve")
    session = server.session("tickets")
    server.tell(session, "T001", author="first")
    server.finish("DeleteItems", corpus_id="tickets", item_ids=["T001"])
    server.tell(session, "T002")
    expected = contents(server), site.run("export", session, "--labels").stdout
    assert site.json("backup", site.folder / "backup")["items"] == 239

    if target == "cluster":
        # Beside the original, in the same bucket and under the same prefix.
        blobs = site.environment.get("EXNAV_BLOB_URL", "s3://exnav/restored")
        other.environment |= {"EXNAV_DATABASE_URL": create_database(), "EXNAV_BLOB_URL": blobs}
    other.run("restore", site.folder / "backup")
    server.call("DeleteCorpus", corpus_id="tickets")
    assert (contents(other.explorer()), other.run("export", session, "--labels").stdout) == expected
    assert other.json("ingest", TICKETS, "--corpus", "tickets")["ingested"] == 1


def test_backups_taken_while_jobs_run_restore_whole(site, tmp_path):
    server, stop = site.start("serve"), threading.Event()
    server.call("CreateCorpus", corpus_id="c", kind="CORPUS_KIND_VECTORS")
    server.finish("IngestItems", corpus_id="c", items=points(0, 3000))

    def churn():
        """Each round replaces the index and deletes blobs."""
        for n in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            server.call("IngestItems", corpus_id="c", items=points(3000 + n, 3001 + n))
            server.finish("DeleteItems", corpus_id="c", item_ids=[str(1 + n)])

    (thread := threading.Thread(target=churn)).start()
    try:
        for n in range(3):
            site.run("backup", tmp_path / f"backup-{n}")
    finally:
        stop.set()
        thread.join()

    for n in range(3):
        (folder := tmp_path / f"restored-{n}").mkdir()
        restored = Site(folder)
        restored.run("restore", tmp_path / f"backup-{n}")
        site.processes.append(copy := restored.start("serve"))
        assert copy.finish("IngestItems", corpus_id="c", items=points(9000, 9001))["state"] == "JOB_STATE_DONE"
        found = copy.call("SearchSimilar", corpus_id="c", query={"item_id": "0"}, limit=1000)["matches"]
        assert len(found) == 1000


def test_nothing_is_overwritten_and_a_damaged_backup_is_refused(embedded, other):
    def refusal(site, *arguments):
        done = site.run(*arguments, check=False)
        assert done.returncode == 1
        return done.stderr

    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    embedded.run("backup", backup := embedded.folder / "backup")
    assert "is not empty" in refusal(embedded, "backup", backup)
    assert "has corpora already" in refusal(embedded, "restore", backup)
    assert "no finished backup" in refusal(other, "restore", embedded.folder / "data")
    for file, cause in (next(backup.glob("blobs/*/index-*")), "index-"), (backup / "catalog.sqlite", "catalog"):
        file.write_bytes(file.read_bytes()[:-1] + b"?")
        assert cause in refusal(other, "restore", backup)
        assert other.json("corpora", "list") == []


@pytest.mark.parametrize("family", ["corpora", "sessions"])
def test_on_a_terminal_labels_are_deleted_only_after_a_yes(embedded, family):
    embedded.run("ingest", TICKETS, "--corpus", "tickets")
    (embedded.folder / "labels.csv").write_text("id,verdict\nT001,yes\nT002,no\n")
    session = embedded.json("import", "labels.csv", "--corpus", "tickets")["session_id"]

    def delete(typed):
        screen, terminal = pty.openpty()
        os.write(screen, typed)
        command = [EXNAV, family, "delete", {"corpora": "tickets", "sessions": session}[family]]
        subprocess.run(command, env=embedded.environment, stdin=terminal, stderr=terminal, timeout=60)
        return os.read(screen, 4096).decode()

    shown = delete(b"\n")
    assert "2 labels" in shown and "nothing was deleted" in shown and ("240 items" in shown) == (family == "corpora")
    assert len(embedded.json("sessions", "list")) == 1
    delete(b"y\n")
    assert embedded.json("sessions", "list") == []
