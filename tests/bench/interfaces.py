"""Time each feature through gRPC, JSON and the command line, at sizes ten times apart, to see what grows.

python interfaces.py [SIZE...]
"""

import json
import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import EXNAV, Server, run, scratch, timed


def as_json(server: Server, method: str, **fields: Any) -> None:
    url = f"http://{server.address}/exnav.v1.ExplorationService/{method}"
    urllib.request.urlopen(url, json.dumps(fields).encode()).read()


def measure(folder: Path, size: int) -> Iterator[tuple[str, float]]:
    rng, corpus = np.random.default_rng(size), f"c{size}"
    topics = rng.integers(20, size=size)
    np.save(folder / "vectors.npy", rng.standard_normal((20, 96), "f")[topics] + rng.standard_normal((size, 96), "f"))
    truth = topics == topics[0]
    for name in "ingest", "ingest, unchanged":
        yield f"CLI {name}", run(EXNAV, "ingest", folder / "vectors.npy", "--corpus", corpus)[0]
    yield "CLI search", run(EXNAV, "search", "--corpus", corpus, "--item", "1")[0]
    with Server() as server:
        session = server.seeded(corpus, truth)
        yield "gRPC step", float(np.median([timed(server.step, session, truth) for _ in range(30)]))
        calls: dict[str, dict[str, Any]] = {
            name: {}
            for name in ["ListResults", "ListBags", "ListLabels", "GetProgress", "GetMap", "StartAudit", "ForkSession"]
        }
        for method, fields in (calls | {"NextExamples": {"count": 100}}).items():
            yield f"gRPC {method}", timed(server.call, method, session_id=session, **fields)
            yield f"JSON {method}, again", timed(as_json, server, method, session_id=session, **fields)
        yield "gRPC SearchSimilar", timed(server.call, "SearchSimilar", corpus_id=corpus, query={"item_id": "1"})
        yield "gRPC Export", timed(lambda: list(server.call("Export", session_id=session)))
    yield "CLI export", run(EXNAV, "export", session, "--output", folder / "results.parquet")[0]
    yield "CLI sessions list", run(EXNAV, "sessions", "list")[0]
    yield "CLI delete one item", run(EXNAV, "corpora", "delete-items", corpus, "1")[0]
    yield "CLI delete the corpus", run(EXNAV, "corpora", "delete", corpus)[0]


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [50, 30_000, 300_000]
    with scratch() as folder:
        (folder / "texts.txt").write_text("".join(f"This is short text number {n}.\n" for n in range(50)))
        print(f"start-up: {run(EXNAV, '--version')[0] * 1e3:.0f} ms")
        print(f"ingest of 50 texts: {run(EXNAV, 'ingest', folder / 'texts.txt', '--corpus', 'texts')[0] * 1e3:.0f} ms")
        columns = [dict(measure(folder, size)) for size in sizes]
    print(f"{'milliseconds':28}" + "".join(f"{size:>10}" for size in sizes))
    for name in columns[0]:
        print(f"{name:28}" + "".join(f"{column[name] * 1e3:10.1f}" for column in columns))


if __name__ == "__main__":
    main()
