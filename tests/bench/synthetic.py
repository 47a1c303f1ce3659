"""Made-up corpora of each kind and any size. Item `n` has the id `n`, and is on the topic `n % TOPICS`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

TOPICS = 20


def vectors(folder: Path, size: int) -> Path:
    rng = np.random.default_rng(size)
    centres = rng.standard_normal((TOPICS, 96), "f")
    np.save(folder / "items.npy", centres[np.arange(size) % TOPICS] + rng.standard_normal((size, 96), "f"))
    return folder / "items.npy"


def texts(folder: Path, size: int) -> Path:
    rng = np.random.default_rng(size)
    tickets = Path(__file__).parents[2] / "examples/tickets.csv"
    words = rng.permutation(sorted({word for word in tickets.read_text().split() if word.isalpha()}))
    own = [words[topic::TOPICS] for topic in range(TOPICS)]
    rows = (" ".join([*rng.choice(own[n % TOPICS], 8), *rng.choice(words, 4)]) + f",{n % 3}\n" for n in range(size))
    (folder / "items.csv").write_text("text,shelf\n" + "".join(rows))
    return folder / "items.csv"


def images(folder: Path, size: int) -> Path:
    from PIL import Image

    rng = np.random.default_rng(size)
    patterns = rng.integers(200, size=(TOPICS, 6, 8, 3))
    (folder / "items").mkdir()
    for n in range(size):
        pixels = (patterns[n % TOPICS] + rng.integers(56, size=(6, 8, 3))).astype("u1")
        Image.fromarray(pixels).resize((400, 300)).save(folder / f"items/{n}", "JPEG")
    return folder / "items"


def graph(folder: Path, size: int) -> Path:
    rng = np.random.default_rng(size)
    sources = np.arange(8 * size) % size
    within = sources % TOPICS + TOPICS * rng.integers(size // TOPICS, size=len(sources))
    targets = np.where(rng.random(len(sources)) < 0.8, within, rng.permutation(sources))
    (folder / "items.edges").write_text("".join(map("{} {}\n".format, sources.tolist(), targets.tolist())))
    return folder / "items.edges"


def table(folder: Path, size: int) -> Path:
    numbers = np.random.default_rng(size).random((size, 5)).round(4)
    numbers[:, 0] += np.arange(size) % TOPICS
    rows = (",".join(f"{number:.4f}" for number in row) + f",s{n % 3}\n" for n, row in enumerate(numbers.tolist()))
    (folder / "items.csv").write_text("a,b,c,d,e,shelf\n" + "".join(rows))
    return folder / "items.csv"


KINDS: dict[str, Callable[[Path, int], Path]] = {make.__name__: make for make in [vectors, texts, images, graph, table]}
