"""Time exploring and search on a large corpus, beside scikit-learn, LightGBM and FAISS.

    python exploring.py CORPUS [--items 1000000] [--alone]

CORPUS is a folder with vectors.npy and truth.csv (id, label). Its vectors are mixed and jittered up to size.
"""

import argparse
import csv
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, Server, ingest, scratch, timed

STEPS = 200
TASKS = 3


def enlarge(corpus: Path, path: Path, items: int) -> tuple[Any, Any]:
    """Each item is a random blend of three of one class, plus noise. Returns the vectors and their classes."""
    real, rng = np.load(corpus / "vectors.npy").astype("f"), np.random.default_rng(0)
    with (corpus / "truth.csv").open() as truth:
        classes = np.unique([row["label"] for row in csv.DictReader(truth)], return_inverse=True)[1]
    order, sizes = np.argsort(classes), np.bincount(classes)
    picked = classes[rng.integers(len(real), size=items)]
    vectors = np.lib.format.open_memmap(path, "w+", "f2", (items, real.shape[1]))
    for start in range(0, items, 10_000):
        own = picked[start : start + 10_000]
        parents = order[(np.cumsum(sizes) - sizes)[own] + rng.integers(sizes[own], size=(3, len(own)))]
        blend = np.einsum("ij,jik->ik", rng.dirichlet([0.5] * 3, len(own)).astype("f"), real[parents])
        blend += (rng.random(blend.shape, "f") - 0.5) * (0.7 / np.sqrt(real.shape[1]))
        vectors[start : start + 10_000] = blend / np.linalg.norm(blend, axis=1, keepdims=True)
    vectors.flush()
    return vectors, picked


def margin_sampling(vectors: Any, truth: Any) -> tuple[float, list[int]]:
    from sklearn.svm import LinearSVC

    rows, times, rng = [int(truth.argmax()), int(truth.argmin())], [], np.random.default_rng(0)
    for _ in range(STEPS // 2):
        start = time.perf_counter()
        model = LinearSVC(class_weight="balanced", random_state=0).fit(vectors[rows], truth[rows])
        scores = vectors @ model.coef_[0].astype("f") + model.intercept_[0]
        # Ties are broken at random.
        distances = np.abs(scores) + 1e-9 * rng.random(len(scores))
        distances[rows] = np.inf
        rows.append(int(distances.argmin()))
        times.append(time.perf_counter() - start)
    return float(np.median(times)), rows


def tree_scan(vectors: Any, truth: Any, rows: list[int]) -> float:
    import lightgbm
    from sklearn.decomposition import PCA

    reduced = PCA(32).fit(vectors[:20_000]).transform(vectors)
    settings = {"objective": "binary", "min_data_in_leaf": 1, "min_data_in_bin": 1, "verbose": -1}
    trees = lightgbm.train(settings, lightgbm.Dataset(reduced[rows], truth[rows].astype(int)), 100)
    return timed(lambda: np.abs(np.asarray(trees.predict(reduced, raw_score=True))).argmin())


def floor(server: Server, folder: Path) -> float:
    """Two empty calls and one bare sync."""
    with (folder / "sync").open("wb", buffering=0) as file:

        def once() -> None:
            server.call("Check"), server.call("Check"), file.write(b"x")
            os.fsync(file.fileno())

        return float(np.median([timed(once) for _ in range(200)]))


def search(vectors: Any, classes: Any, folder: Path) -> None:
    import faiss

    queries = vectors[:: len(vectors) // 200] + vectors[1 :: len(vectors) // 200] * 0.3
    queries /= np.linalg.norm(queries, axis=1, keepdims=True)
    exact = faiss.knn(queries, vectors, 10, faiss.METRIC_INNER_PRODUCT)[1]

    def recall(found: Any) -> float:
        return float(np.mean([len(set(a) & set(b)) / 10 for a, b in zip(found, exact, strict=True)]))

    tasks = [np.flatnonzero(classes == number).tolist() for number in range(TASKS)]
    (folder / "input.json").write_text(json.dumps([queries.tolist(), tasks]))
    command = [f"{ROOT}/target/release/examples/in_process", f"{folder}/data", "large", f"{folder}/input.json"]
    ours = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    print(
        f"F1 after 30 labels: {ours['f1']:.3f}; scanning everything for questions and results: {ours['scanning_f1']:.3f}"
    )
    print(f"search: recall@10 {recall(ours['found']):.3f} in {ours['seconds'] * 1e3:.3f} ms")
    for lists in 1024, 4096:
        index: Any = faiss.index_factory(vectors.shape[1], f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.max_points_per_centroid = 8, 39
        faiss.omp_set_num_threads(os.cpu_count() or 1)
        index.train(vectors)
        index.add(vectors)
        faiss.omp_set_num_threads(1)
        while recall(index.search(queries, 10)[1]) < 0.95:
            index.nprobe += 1 + index.nprobe // 5
        seconds = np.median([timed(index.search, query[None], 10) for query in queries])
        print(
            f"FAISS IVF{lists}, {index.nprobe} probes: recall@10 {recall(index.search(queries, 10)[1]):.3f} in {seconds * 1e3:.3f} ms"
        )


def crowd(truths: list[Any]) -> None:
    with Server("--session-memory", "64") as server, ThreadPoolExecutor(4) as pool:
        sessions = [server.seeded("large", truths[0]) for _ in range(200)]
        times = [timed(server.step, session, truths[0]) for _ in range(12) for session in sessions]
        print(
            f"200 sessions in 64 MiB: median step {np.median(times) * 1e3:.1f} ms, {server.resident_gib():.2f} GiB resident"
        )
        slow = server.session("large")
        server.tell(slow, dict(enumerate(truths[1][:10_000])))
        waiting, times = pool.submit(timed, server.ask, slow), []
        while not waiting.done():
            times.append(timed(server.step, sessions[len(times) % 20], truths[0]))
        print(
            f"beside a call of {waiting.result():.1f} s (taking in 10,000 labels): slowest step {max(times) * 1e3:.0f} ms"
        )
    with Server() as server:
        print(
            f"step at 10,000 labels: {np.median([timed(server.step, slow, truths[1]) for _ in range(40)]) * 1e3:.1f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument(
        "--alone", action="store_true", help="only the step and the index, for sizes that the peers cannot hold"
    )
    arguments = parser.parse_args()
    with scratch() as folder:
        vectors, classes = enlarge(arguments.corpus, folder / "large.npy", arguments.items)
        truths = [classes == number for number in range(TASKS)]
        os.sync()
        print("ingest and index: {:.0f} s, {:.2f} GiB".format(*ingest(folder / "large.npy", "large")), flush=True)
        with Server() as server:
            sessions = [server.seeded("large", truth) for truth in truths]
            times = np.array(
                [
                    [timed(server.step, s, truth) for _ in range(STEPS)]
                    for s, truth in zip(sessions, truths, strict=True)
                ]
            )
            step, base = float(np.median(times)), floor(server, folder)
            print(
                f"step: median {step * 1e3:.2f} ms, p99 {np.percentile(times, 99) * 1e3:.2f} ms, floor {base * 1e3:.2f} ms"
            )
            print(f"step at 200 labels: {np.median(times[:, -20:]) * 1e3:.2f} ms")
            for method in "ListResults", "ListBags", "GetProgress":
                print(
                    f"first {method}: {np.median([timed(server.call, method, session_id=s) for s in sessions]) * 1e3:.0f} ms"
                )
            raru, choosing = server.seeded("large", truths[0], strategy="STRATEGY_RARU", learner="LEARNER_GBDT"), []
            for _ in range(STEPS):
                choosing.append(timed(server.ask, raru))
                server.step(raru, truths[0])
            print(f"RARU with boosted trees, fitting and choosing: {np.median(choosing) * 1e3:.2f} ms")
            print(f"explorer: {server.resident_gib():.2f} GiB resident")
        with Server() as server:
            print(f"first call after a restart, which waits for the index: {timed(server.ask, raru) * 1e3:.0f} ms")
            print(f"resuming a session: {np.median([timed(server.ask, s) for s in sessions]) * 1e3:.0f} ms", flush=True)
        if arguments.alone:
            return
        crowd(truths)
        vectors = np.asarray(vectors, "f")
        peer, rows = margin_sampling(vectors, truths[0])
        print(
            f"scikit-learn step: {peer * 1e3:.0f} ms, {peer / step:.1f}x ours, {peer / (step - base):.1f}x without the floor"
        )
        scan = tree_scan(vectors, truths[0], rows)
        print(f"LightGBM scan: {scan * 1e3:.0f} ms, {scan / np.median(choosing):.0f}x RARU", flush=True)
        search(vectors, classes, folder)


if __name__ == "__main__":
    main()
