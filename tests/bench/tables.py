"""Compare the default learner for tables with an RBF SVM and margin sampling.

    python tables.py [ITEMS.csv QUERIES.json NAME]

Alone, it times a step on uniform rows with a box of 0.1% as the interest. With a query, it counts labels to F1 0.9.
"""

import json
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from common import EXNAV, Server, ingest, scratch, timed
from sklearn.svm import SVC

CAP = 150


def svm_loop(rows: Any, truth: Any, seed: int) -> Iterator[tuple[float, float]]:
    """Each step's seconds and F1, from two labels on."""
    rng, scaled = np.random.default_rng(seed), (rows - rows.mean(0)) / rows.std(0)
    asked = [rng.choice(np.flatnonzero(truth)), rng.choice(np.flatnonzero(~truth))]
    while True:
        start = time.perf_counter()
        margins = SVC(C=1000, gamma="auto").fit(scaled[asked], truth[asked]).decision_function(scaled)
        distances = np.abs(margins)
        distances[asked] = np.inf
        asked.append(distances.argmin())
        yield time.perf_counter() - start, 2 * (truth & (margins > 0)).sum() / (truth.sum() + (margins > 0).sum())


def speed(folder: Path, size: int) -> None:
    rows = np.random.default_rng(0).random((size, 2)).round(6)
    truth = (np.abs(rows - [0.4, 0.6]) < 0.0158).all(1)
    (folder / "box.csv").write_text("x,y\n" + "".join(map("{},{}\n".format, *rows.T.tolist())))
    seconds, _ = ingest(folder / "box.csv", f"box{size}")
    with Server() as server:
        session = server.seeded(f"box{size}", truth)
        ours = np.median([timed(server.step, session, truth) for _ in range(40)])
        results = timed(server.call, "ListResults", session_id=session)
    theirs = np.median([seconds for seconds, _ in islice(svm_loop(rows, truth, 0), 40)])
    print(
        f"{size} rows: ingest {seconds:.0f} s, results {results * 1e3:.0f} ms, step {ours * 1e3:.2f} ms; SVM {theirs * 1e3:.0f} ms; {theirs / ours:.0f}x"
    )


def labels(folder: Path, items: str, queries: str, name: str) -> None:
    query = next(query for query in json.loads(Path(queries).read_text()) if query["name"] == name)
    table, database = np.genfromtxt(items, delimiter=",", names=True), sqlite3.connect(":memory:")
    rows = np.column_stack([table[column] for column in query["columns"]])
    database.execute(f"CREATE TABLE t ({','.join(query['columns'])})")
    database.executemany(f"INSERT INTO t VALUES ({','.join('?' * rows.shape[1])})", rows.tolist())
    truth = np.array([bool(passes) for (passes,) in database.execute(f"SELECT {query['predicate']} FROM t")])
    runs = (enumerate(islice(svm_loop(rows, truth, seed), CAP), 2) for seed in range(10))
    theirs = np.mean([next((count for count, (_, f1) in run if f1 >= 0.9), CAP) for run in runs])
    options = [
        "--queries",
        queries,
        "--query",
        name,
        "--scheme",
        "default",
        "--target",
        "0.9",
        "--max-labels",
        str(CAP),
        "--json",
    ]
    output = subprocess.run(
        [EXNAV, "simulate", items, *options, "--plot", folder / "plot.svg"], capture_output=True, check=True
    ).stdout
    print(f"labels to F1 0.9: {json.loads(output)[0]['reached'][0]['labels']:.0f}; SVM {theirs:.0f}")


def main() -> None:
    with scratch() as folder:
        if sys.argv[1:]:
            labels(folder, *sys.argv[1:])
        else:
            speed(folder, 100_000)
            speed(folder, 1_900_000)


if __name__ == "__main__":
    main()
