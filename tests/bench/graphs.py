"""Time embedding a graph beside PecanPy's node2vec, and one of a million nodes alone.

python graphs.py EDGES.csv
"""

import sys
from pathlib import Path

import numpy as np
from common import ingest, run, scratch


def main() -> None:
    with scratch() as folder:
        np.savetxt(folder / "real.edges", np.loadtxt(sys.argv[1], int, delimiter=",", skiprows=1), "%d", "\t")
        ours, _ = ingest(folder / "real.edges", "real")
        pecanpy = ["pecanpy", "--mode", "FirstOrderUnweighted", "--workers", "0"]
        theirs, _ = run(*pecanpy, "--input", folder / "real.edges", "--output", folder / "real.emb")
        print(
            f"{Path(sys.argv[1]).parent.name}: {ours:.1f} s; PecanPy {theirs:.1f} s; {theirs / ours:.0f}x", flush=True
        )
        rng = np.random.default_rng(0)
        sources = rng.integers(1_000_000, size=10_000_000)
        within = sources // 10_000 * 10_000 + (10_000 * rng.random(len(sources)) ** 2).astype(int)
        targets = np.where(rng.random(len(sources)) < 0.8, within, rng.permutation(sources))
        (folder / "large.edges").write_text("".join(map("{} {}\n".format, sources.tolist(), targets.tolist())))
        print(
            "a million nodes and ten million edges: {:.0f} s, {:.2f} GiB".format(
                *ingest(folder / "large.edges", "large")
            )
        )


if __name__ == "__main__":
    main()
