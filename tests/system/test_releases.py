"""The two promises to users of a release: their stores open whole, and their programs keep working.

`tests/releases/README.md` says what each release's folder holds.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
from contents import contents, tokens
from harness import ROOT, create_database, query, until
from make_release import SOURCES

RELEASES = sorted(folder for folder in (ROOT / "tests/releases").iterdir() if folder.is_dir())
TOOLS = os.environ["TEST_TOOLS"]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, release, embedded):
    """A site on a copy of the release's store. Its `expected` is what the release itself read back."""
    store = release / request.param
    shutil.copytree(store, embedded.folder / "data")
    if request.param == "postgres":
        url = embedded.environment["EXNAV_DATABASE_URL"] = create_database()
        load = [f"{TOOLS}/psql", "--quiet", "--set", "ON_ERROR_STOP=1", "--file", store / "catalog.sql", url]
        subprocess.run(load, check=True, capture_output=True)
    embedded.expected = json.loads((store / "expected.json").read_text())
    return embedded


def without_new_fields(found, expected):
    """A later release may add fields to any message."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: without_new_fields(found[name], expected[name]) for name in found if name in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return [without_new_fields(*pair) for pair in zip(found, expected, strict=True)]
    return found


def session_named(server, name):
    return next(each["sessionId"] for each in server.call("ListSessions")["sessions"] if each["name"] == name)


def finish_the_waiting_job(server):
    job = server.call("ListJobs", corpus_id="texts")["jobs"][0]["jobId"]
    return server.call("WatchJob", job_id=job)["job"]


def test_everything_reads_back(old):
    expected = old.expected["contents"]
    assert without_new_fields(contents(old.explorer()), expected) == expected


def test_tokens_are_the_same_or_have_another_vocabulary(old):
    for method, found in tokens(old.explorer(), "vectors", "0").items():
        earlier = old.expected["tokens"][method]
        assert found["items"] == earlier["items"] or found["vocabulary"] != earlier["vocabulary"], method


def test_every_session_goes_on_asking(old):
    server = old.explorer()
    for stored in old.expected["contents"]["sessions"]:
        session, name = stored["session"]["sessionId"], stored["session"]["name"]
        answered = {label["itemId"]: label["verdict"] for label in stored["labels"]}
        results = server.call("ListResults", session_id=session, page_size=1000)["results"]
        yes = {item for item, verdict in answered.items() if verdict == "VERDICT_RELEVANT"}
        assert yes and yes <= {result["item"]["itemId"] for result in results}, name

        examples = server.call("NextExamples", session_id=session, count=5)["examples"]
        new = [example["item"] for example in examples if example["item"]["itemId"] not in answered]
        assert len(examples) == 5 and len(new) >= 4, name
        if name == "chats only":
            assert {item["metadata"]["channel"] for item in new} == {"chat"}
        if name == "some nodes":
            assert all(int(item["itemId"][1:]) < 25 for item in new)
        server.tell(session, new[0]["itemId"], False)
        assert server.labelled(session) == [new[0]["itemId"], *answered], name


def test_a_retry_of_an_old_call_still_changes_nothing(old):
    server = old.explorer()
    session = session_named(server, "two authors")
    before = server.labelled(session)
    server.tell(session, "007", request_id="once")
    server.call("UndoLabel", session_id=session, author="first", request_id="undo")
    assert server.labelled(session) == before


def test_the_waiting_job_finishes_and_old_vectors_agree_with_new_ones(old, release):
    server = old.start("serve")
    job = finish_the_waiting_job(server)
    assert (job["state"], job["ingested"]) == ("JOB_STATE_DONE", "1")
    results = server.call("ListResults", session_id=session_named(server, "two authors"))["results"]
    assert "waiting" in [result["item"]["itemId"] for result in results]

    text = server.call("GetItem", corpus_id="texts", item_id="T002")["item"]["text"]
    for corpus, flags, item in (
        ("texts", ["--text", text], "T002"),
        ("photos", ["--image", release / "sources/photos/4.png"], "4.png"),
    ):
        best = old.json("search", "--corpus", corpus, *flags)[0]
        assert best["item_id"] == item and best["score"] > 0.99


def test_ingesting_the_same_sources_embeds_nothing(old, release):
    server = old.start("serve")
    finish_the_waiting_job(server)
    for corpus, source in SOURCES.items():
        # The sources have moved since the store was made, and a graph from elsewhere must be said to replace it.
        flags = ["--replace"] if corpus == "graph" else []
        job = old.json("ingest", release / "sources" / source, "--corpus", corpus, *flags)
        assert (job["ingested"], job["deleted"], job["unchanged"]) == (0, 0, job["total"] - job["failed"]), corpus
    for stored in old.expected["contents"]["sessions"]:
        assert server.labelled(stored["session"]["sessionId"]) == [label["itemId"] for label in stored["labels"]]


def test_a_table_with_zoned_times_is_indexed_again(old):
    query(old, """UPDATE items SET metadata = replace(metadata, '","price', 'T23:00:00-05:00","price')""")
    blob = "SELECT index_blob FROM corpora WHERE id = 'table'"
    before = query(old, blob)
    server = old.start("serve")
    until(lambda: query(old, blob) != before)
    assert server.call("DescribeResults", session_id=session_named(server, "column groups"))["whereClause"]


def test_the_contract_breaks_neither_the_wire_nor_json(release):
    rules = json.dumps(
        {
            "version": "v2",
            "breaking": {
                "use": [
                    "WIRE_JSON",
                    "RPC_NO_DELETE",
                    "PACKAGE_SERVICE_NO_DELETE",
                    "FIELD_NO_DELETE",
                    "ENUM_VALUE_NO_DELETE",
                ]
            },
        }
    )
    command = [f"{TOOLS}/buf", "breaking", "--config", rules, "--against", release / "contract.binpb"]
    done = subprocess.run(command, cwd=ROOT / "proto", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def documented_commands(page):
    """Each command of a `cli.md`, as its words, with its options as (flag, value, variable)."""
    for section in page.split("\n## ")[1:]:
        heading = section.split("`")[1].split()
        options = re.findall(r"^\| `(--[\w-]+) ?(\S*)` \| (?:`(\w+)`)? ", section, re.MULTILINE)
        yield heading[1:], options


def test_every_command_flag_choice_and_variable_is_still_taken(embedded, release):
    commands = list(documented_commands((release / "cli.md").read_text()))
    assert sum(len(options) for _, options in commands) > 150
    for words, options in commands:
        command, operands = [word for word in words if word.islower()], [word for word in words if word.isupper()]
        described = embedded.run(*command, "--help").stdout
        usage = next(line for line in described.splitlines() if line.startswith("Usage:"))
        assert all(operand in usage for operand in operands), usage
        for flag, value, variable in options:
            entry = re.search(
                rf"^ +(?:-\w, )?{flag}\b(?!-)( <)?.*?(?=^ +(?:-\w, )?--|\Z)", described, re.MULTILINE | re.DOTALL
            )
            assert entry and bool(entry[1]) == bool(value), f"{command}: {flag}"
            assert not variable or re.search(rf"\[env:\s+{variable}\b", entry[0]), f"{command}: {variable}"
            for choice in value.split("\\|") if "|" in value else []:
                # Parsing stops at --help, after it has checked what comes before.
                assert embedded.run(*command, flag, choice, "--help", check=False).returncode == 0, f"{flag} {choice}"
