"""NDCG@10 of search through a real text index (SQLite's FTS5, by BM25), beside exact search.

    python tokens.py CORPUS

CORPUS is a folder with vectors.npy and truth.csv (id, label). An item of the query's class counts as relevant.
"""

import csv
import json
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from common import EXNAV, ingest, scratch


def main() -> None:
    corpus = Path(sys.argv[1])
    vectors = np.load(corpus / "vectors.npy").astype("f")
    with (corpus / "truth.csv").open() as truth:
        classes = [row["label"] for row in csv.DictReader(truth)]
    discounts = 1 / np.log2(np.arange(2, 12))

    def ndcg(rank: Callable[[int], Iterable[int]]) -> float:
        queries = range(0, len(vectors), len(vectors) // 200)
        hits = [[classes[item] == classes[query] for item in rank(query) if item != query][:10] for query in queries]
        return float(np.mean([np.dot(row, discounts[: len(row)]) for row in hits]) / discounts.sum())

    def through_text_index(method: str) -> float:
        output = subprocess.run(
            [EXNAV, "tokens", "--corpus", "c", "--method", method], capture_output=True, check=True
        ).stdout
        tokens = {int(item["item_id"]): item["tokens"] for item in map(json.loads, output.splitlines())}
        database = sqlite3.connect(":memory:")
        database.execute("CREATE VIRTUAL TABLE items USING fts5(tokens)")
        database.executemany("INSERT INTO items (rowid, tokens) VALUES (?, ?)", tokens.items())
        select = "SELECT rowid FROM items WHERE items MATCH ? ORDER BY rank LIMIT 11"
        return ndcg(lambda query: [row for (row,) in database.execute(select, [tokens[query].replace(" ", " OR ")])])

    print(f"exact: {ndcg(lambda query: np.argsort(-(vectors @ vectors[query]))[:11]):.3f}")
    with scratch():
        ingest(corpus / "vectors.npy", "c")
        for method in "kmeans", "projections":
            print(f"{method}: {through_text_index(method):.3f}")


if __name__ == "__main__":
    main()
