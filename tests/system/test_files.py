"""Files that other programs write and read."""

import csv
import datetime
import random
import sqlite3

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
    exported = pyarrow.parquet.read_table(embedded.folder / "results.parquet", columns=list(columns))
    assert (exported.to_pydict(), exported.schema.types) == (columns, pyarrow.table(columns).schema.types)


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


def test_times_in_several_zones_are_ordered_by_their_moments(embedded):
    rng, start = random.Random(0), datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    moments = [start + datetime.timedelta(seconds=rng.randrange(2 * 86400)) for _ in range(1000)]
    zones = [datetime.timezone(datetime.timedelta(hours=hours)) for hours in (-8, -5, 0, 5.5, 9)]
    cells = [moment.astimezone(rng.choice(zones)).isoformat() for moment in moments]
    (embedded.folder / "t.csv").write_text("sent,noise\n" + "".join(f"{cell},{rng.random()}\n" for cell in cells))
    embedded.run("ingest", "t.csv", "--corpus", "t")
    server, limit = embedded.start("serve"), start + datetime.timedelta(hours=28)
    session = server.session("t", random_seed=0)
    for _ in range(30):
        item = server.call("NextExamples", session_id=session)["examples"][0]["item"]["itemId"]
        server.tell(session, item, moments[int(item)] >= limit)
    column, comparison, literal = embedded.json("sessions", "sql", session)["where_clause"].split(" ")
    assert (column, comparison) == ('"sent"', ">=")
    assert abs(datetime.datetime.fromisoformat(literal.strip("'")) - limit) < datetime.timedelta(minutes=20)
