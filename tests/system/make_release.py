"""Makes the stores of `tests/releases/VERSION` with that release's binary. `test_releases.py` opens them.

    EXNAV=path/to/the/release/exnav tests/services.sh run python tests/system/make_release.py 0.1

Run it once for each release, and never again for an old one.
"""

import base64
import csv
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from contents import contents, tokens
from harness import ROOT, TICKETS, Site, create_database
from PIL import Image, ImageDraw

SOURCES = {
    "texts": "texts.csv",
    "photos": "photos",
    "vectors": "vectors.npy",
    "graph": "graph.edges",
    "table": "table.csv",
}
TOPICS = dict(csv.reader((ROOT / "examples/tickets-topics.csv").read_text().splitlines()))
COLOURS = ["red", "green", "blue"]
YES, NO, SKIP = "VERDICT_RELEVANT", "VERDICT_IRRELEVANT", "VERDICT_SKIP"


def write_sources(folder):
    rng = random.Random(0)
    (folder / "photos").mkdir(parents=True)
    tickets = TICKETS.read_text().splitlines()[:91]
    (folder / "texts.csv").write_text("\n".join([*tickets, "blank,,chat", "007,Où est mon colis ? 東京,chat", ""]))
    for n in range(12):
        picture, x = Image.new("RGB", (96, 64), "white"), rng.randint(2, 40)
        draw = ImageDraw.Draw(picture)
        [draw.ellipse, draw.rectangle][n % 2]([x, 8, x + 48, 56], COLOURS[n % 3])
        picture.save(folder / f"photos/{n}.png")
    normal = np.random.default_rng(0).normal
    np.save(folder / "vectors.npy", (np.tile(normal(size=(4, 16)), (15, 1)) + 0.3 * normal(size=(60, 16))).astype("f4"))
    inside = [(n, n // 10 * 10 + rng.randrange(10)) for n in range(40) for _ in range(4)]
    (folder / "graph.edges").write_text("".join(f"n{a} n{b}\n" for a, b in [*inside, (0, 10), (10, 20), (20, 30)]))
    rows = (f"{rng.randint(1, 999)},{rng.choice(COLOURS)},2024-{rng.randint(1, 12):02}-15\n" for _ in range(80))
    (folder / "table.csv").write_text("price,colour,listed\n" + "".join(rows))


def answer(server, session, count, label_for, author=""):
    for _ in range(count):
        (example,) = server.call("NextExamples", session_id=session, author=author)["examples"]
        label = {"item_id": example["item"]["itemId"], **label_for(example["item"])}
        server.call("SubmitLabels", session_id=session, labels=[label], author=author)


def verdict(is_relevant):
    return {"verdict": YES if is_relevant else NO}


def on_topic(topic):
    return lambda item: verdict(TOPICS.get(item["itemId"]) == topic)


def by_groups(item):
    row = item["metadata"]
    failed = ["cheap"] * (int(row["price"]) > 500) + ["colour"] * (row["colour"] == "red")
    return verdict(not failed) | {"failed_groups": failed}


def explore_texts(server):
    team = server.session("texts", name="two authors", query_text="a late parcel", random_seed=1)
    answer(server, team, 6, on_topic("late delivery"), "first")
    answer(server, team, 5, on_topic("late delivery"), "second")
    server.call("UndoLabel", session_id=team, author="first", request_id="undo")
    answer(server, team, 1, lambda _: {"verdict": SKIP}, "second")
    server.tell(team, "007", request_id="once")
    server.tell(team, "T090", False)
    server.call("ForkSession", session_id=team, name="a fork")

    audited = server.session("texts", name="audited", query_text="praise", random_seed=2)
    answer(server, audited, 8, on_topic("praise"))
    audit = server.call("StartAudit", session_id=audited, questions=12)["audit"]
    answer(server, audited, audit["questions"], on_topic("praise"))

    chats = {"metadata": {"channel": "chat"}}
    reading = server.session("texts", name="chats only", filter=chats, strategy="STRATEGY_MOST_RELEVANT", random_seed=3)
    server.tell(reading, "T001")
    answer(server, reading, 5, on_topic("app faults"))


def explore_others(server, sources):
    example = {"image": base64.b64encode((sources / "photos/0.png").read_bytes()).decode()}
    photos = server.session("photos", name="from an example", examples=[example], random_seed=4)
    server.tell(photos, "6.png")
    answer(server, photos, 4, lambda item: verdict(int(item["itemId"].removesuffix(".png")) % 3 == 0))

    bagged = server.session("vectors", name="pruned and split bags", random_seed=5)
    first, second, *_ = server.call("ListBags", session_id=bagged, bag_count=4)["bags"]
    server.call("PruneBags", session_id=bagged, bag_ids=[first["bagId"]])
    server.call("SplitBag", session_id=bagged, bag_id=second["bagId"], bag_count=2)
    answer(server, bagged, 6, lambda item: verdict(int(item["itemId"]) % 4 == int(second["examples"][0]["itemId"]) % 4))

    some = {"item_ids": [f"n{n}" for n in range(25)]}
    paper = {"strategy": "STRATEGY_RARU", "learner": "LEARNER_GBDT"}
    nodes = server.session("graph", name="some nodes", filter=some, random_seed=6, **paper)
    answer(server, nodes, 8, lambda item: verdict(int(item["itemId"][1:]) < 10))

    groups = [{"name": "cheap", "columns": ["price"]}, {"columns": ["colour"]}]
    answer(server, server.session("table", name="column groups", groups=groups, random_seed=7), 12, by_groups)


def fill(site, sources):
    """Returns what the release reads back."""
    for corpus, source in SOURCES.items():
        site.run("ingest", sources / source, "--corpus", corpus)
    server = site.start("serve")
    explore_texts(server)
    explore_others(server, sources)
    extra = [{"item_id": "withdrawn", "content": {"text": "An item that is deleted once it has a label."}}]
    server.finish("IngestItems", corpus_id="texts", items=extra)
    server.tell(server.call("ListSessions", corpus_id="texts")["sessions"][0]["sessionId"], "withdrawn")
    server.finish("DeleteItems", corpus_id="texts", item_ids=["withdrawn"])
    server.stop()

    explorer = site.explorer()
    waiting = [{"item_id": "waiting", "content": {"text": "My parcel is three weeks overdue."}}]
    explorer.call("IngestItems", corpus_id="texts", items=waiting)
    expected = {"contents": contents(explorer), "tokens": tokens(explorer, "vectors", "0")}
    explorer.stop()
    return expected


def keep(site, expected, folder):
    shutil.copytree(site.folder / "data/blobs", folder / "blobs")
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, separators=(",", ":")) + "\n")
    if url := site.environment.get("EXNAV_DATABASE_URL"):
        dump = [f"{os.environ['TEST_TOOLS']}/pg_dump", "--no-owner", "--file", folder / "catalog.sql", url]
        subprocess.run(dump, check=True)
    else:
        with sqlite3.connect(site.folder / "data/catalog.sqlite") as live:
            live.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copy(site.folder / "data/catalog.sqlite", folder)


def main(version):
    release = ROOT / "tests/releases" / version
    # A job records its source's path, so the stores are made from a folder that names nobody's machine.
    scratch = Path(tempfile.gettempdir()) / f"exnav-{version}"
    write_sources(scratch / "sources")
    shutil.copytree(scratch / "sources", release / "sources")
    for name, variables in ("sqlite", {}), ("postgres", {"EXNAV_DATABASE_URL": create_database()}):
        (scratch / name).mkdir()
        site = Site(scratch / name, **variables)
        keep(site, fill(site, scratch / "sources"), release / name)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(sys.argv[1])
