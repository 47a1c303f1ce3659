"""Files that other programs write and read, and the limits on them."""

import csv
import datetime
import gzip
import random
import sqlite3
import zipfile

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from harness import TICKETS


def test_parquet_and_numpy_vectors_give_their_cosines(embedded):
    vectors = np.random.default_rng(0).normal(size=(300, 200))
    np.save(embedded.folder / "rows.npy", vectors.astype("f2"))
    np.save(embedded.folder / "columns.npy", np.asfortranarray(vectors))
    table = pyarrow.table({"id": range(300), "features": list(vectors.astype("f4")), "text": ["words"] * 300})
    pyarrow.parquet.write_table(table, embedded.folder / "table.parquet", compression="zstd")
    cosines = vectors @ vectors[7] / np.linalg.norm(vectors, axis=1) / np.linalg.norm(vectors[7])
    for file in "rows.npy", "columns.npy", "table.parquet":
        embedded.run("ingest", file, "--corpus", file)
        found = embedded.json("search", "--corpus", file, "--item", "7")
        assert [int(match["item_id"]) for match in found] == list(np.argsort(-cosines)[:10])
        assert [match["score"] for match in found] == pytest.approx(np.sort(cosines)[:-11:-1], abs=1e-3)


def test_a_workbook_is_read_below_its_title_and_several_sheets_need_a_choice(embedded):
    workbook = openpyxl.Workbook()
    for row in (
        ["Survey"],
        [],
        ["ID", "Title", "Abstract", "Year"],
        ["007", "A", "b\nc", 2020],
        [],
        [12, "D", None, 1.5],
    ):
        workbook.active.append(row)
    workbook.create_sheet("Notes").append(["other"])
    workbook.save(embedded.folder / "book.XLSX")
    assert "--sheet" in embedded.run("ingest", "book.XLSX", "--corpus", "c", check=False).stderr
    assert embedded.json("ingest", "book.XLSX", "--corpus", "c", "--sheet", "sheet")["ingested"] == 2
    items = [embedded.json("corpora", "item", "c", item) for item in ("007", "12")]
    assert [(item["text"], item["metadata"]) for item in items] == [
        ("A\n\nb\nc", {"Year": "2020"}),
        ("D", {"Year": "1.5"}),
    ]


def test_a_parquet_export_is_read_by_arrow(embedded):
    embedded.run("ingest", TICKETS, "--corpus", "c")
    (embedded.folder / "labels.csv").write_text("ID;Verdict\nT001;yes\nT002;no\n")
    session = embedded.json("import", "labels.csv", "--corpus", "c")["session_id"]
    embedded.run("export", session, "-o", "results.parquet")
    rows = pyarrow.parquet.read_table(embedded.folder / "results.parquet").to_pylist()
    first = next(csv.DictReader(TICKETS.read_text().splitlines()))
    assert rows[0] == {**first, "probability": 1.0, "verdict": "relevant", "author": ""}
    assert len(rows) == embedded.json("sessions", "progress", session)["results"]


def test_a_table_is_exported_to_parquet_with_its_types(embedded):
    columns = {"id": ["a", "b"], "count": [2**60 + 1, None], "price": [0.1, 7.0], "colour": ["red", "blue"]}
    pyarrow.parquet.write_table(pyarrow.table(columns), embedded.folder / "t.parquet")
    embedded.run("ingest", "t.parquet", "--corpus", "t")
    (embedded.folder / "labels.csv").write_text("id,verdict\na,yes\nb,yes\n")
    session = embedded.json("import", "labels.csv", "--corpus", "t")["session_id"]
    embedded.run("export", session, "-o", "results.parquet")
    assert pyarrow.parquet.read_table(embedded.folder / "results.parquet", columns=list(columns)) == pyarrow.table(
        columns
    )


@pytest.mark.parametrize("name", ["bomb.csv.gz", "bomb.zip", "row.csv", "nested.json", "vast.npy"])
def test_input_past_a_limit_is_refused_within_little_memory(embedded, name):
    path, cause = embedded.folder / name, "200 times"
    if name == "bomb.csv.gz":
        path.write_bytes(gzip.compress(b"text\n") + gzip.compress((b"a" * 4095 + b"\n") * 256) * 1000)
    elif name == "bomb.zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for n in range(3):
                archive.writestr(f"{n}.png", bytes(100 << 20))
    elif name == "row.csv":
        cause = "over 16 MiB"
        path.write_text("id,text\n1," + "a" * (40 << 20))
    elif name == "nested.json":
        cause = "recursion limit"
        path.write_text("[" * 100_000)
    else:
        cause = "cut short"
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": True, "shape": (10**12, 100)})

    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)

    done = embedded.run("ingest", name, "--corpus", "c", "--threads", "2", check=False, preexec_fn=cap)
    assert done.returncode == 1 and cause in done.stderr, done.stderr
    assert embedded.json("corpora", "list") == []


@pytest.mark.parametrize("learner", ["LEARNER_UNSPECIFIED", "LEARNER_VERSION_SPACE"])
def test_the_where_clause_runs_in_sqlite_and_agrees_as_it_says(embedded, learner):
    rng, names = random.Random(0), ['price "net"', "select", "it's"]
    makers = ["O'Neil", 'x"); DROP TABLE t; --', "plain", None]
    rows = [
        (n, rng.choice([None] + [rng.randint(0, 9999) / 10] * 9), rng.choice(makers), rng.random()) for n in range(3000)
    ]
    with (embedded.folder / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", *names], *rows])
    embedded.run("ingest", "t.csv", "--corpus", "t")
    server = embedded.start("serve")
    session = server.session("t", learner=learner, random_seed=1, groups=[{"columns": [name]} for name in names[:2]])
    for _ in range(30):
        item = server.call("NextExamples", session_id=session)["examples"][0]["item"]["itemId"]
        _, price, maker, _ = rows[int(item)]
        failed = [names[0]] * (price is None or price > 250) + [names[1]] * (maker not in makers[:2])
        label = {
            "item_id": item,
            "verdict": "VERDICT_IRRELEVANT" if failed else "VERDICT_RELEVANT",
            "failed_groups": failed,
        }
        server.call("SubmitLabels", session_id=session, labels=[label])
    results = {
        int(entry["item"]["itemId"])
        for entry in server.call("ListResults", session_id=session, page_size=1000)["results"]
    }
    described = embedded.json("sessions", "sql", session)
    database = sqlite3.connect(":memory:")
    database.execute('CREATE TABLE t (id, "price ""net""", "select", "it\'s")')
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    selected = {n for (n,) in database.execute(f"SELECT id FROM t WHERE {described['where_clause']}")}
    assert 2 * len(selected & results) / (len(selected) + len(results)) == pytest.approx(
        described["agreement"], abs=1e-4
    )
    assert described["agreement"] > 0.97 and len(results) > 300


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ"])
def test_dates_are_ordered_and_described_as_dates(embedded, form):
    rng, start = random.Random(0), datetime.datetime(2025, 1, 1)
    rows = [(n, (start + datetime.timedelta(rng.uniform(0, 700))).strftime(form), rng.random()) for n in range(2000)]
    with (embedded.folder / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "listed", "noise"], *rows])
    wanted = "listed >= '2026-03-01' AND listed < '2026-06-01'"
    options = ["--where", wanted, "--scheme", "default", "--runs", 1, "--at", 50, "--max-labels", 50]
    (described,) = embedded.json("simulate", "t.csv", *options)[0]["descriptions"]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (id, listed, noise)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    truth, found = (
        set(database.execute(f"SELECT id FROM t WHERE {test}")) for test in (wanted, described["where_clause"])
    )
    assert described["factors"] == [["listed"]]
    assert len(truth ^ found) < 0.02 * len(truth), described
