"""Write the reference vectors that the encoders are tested against, with PyTorch and the models' own libraries.

pip install sentence-transformers timm && python encoders.py crates/encoders/tests/reference
"""

import json
import sys
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image, ImageDraw, ImageFilter
from sentence_transformers import SentenceTransformer

TEXTS = [
    "Where is my parcel?",
    "Café prices rose 3.5% in Zürich; 東京 was unchanged.",
    # Past the 128 tokens at which the tokenizer's own file cuts, and within the model's 256.
    " ".join(["The committee reviewed the harbour plans."] * 19 + ["Penguins huddle to survive the winter."] * 11),
]


def scene(seed: int, size: tuple[int, int]) -> Image.Image:
    """Shapes over clouds of colour."""
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for shape in [draw.ellipse, draw.rectangle] * 9:
        x, y = rng.integers(0, size)
        shape(
            [x, y, x + rng.integers(9, size[0] // 3), y + rng.integers(9, size[1] // 3)], tuple(rng.integers(0, 256, 3))
        )
    return image.filter(ImageFilter.GaussianBlur(0.7))


def main() -> None:
    folder = Path(sys.argv[1])
    pictures = {"wide.jpg": scene(1, (400, 260)), "tall.png": scene(2, (120, 170)), "large.jpg": scene(3, (1500, 1100))}
    for name, picture in pictures.items():
        picture.save(folder / name, quality=60)
    vectors = {
        "minilm": dict(
            zip(TEXTS, SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(TEXTS), strict=True)
        )
    }
    for name in ["resnet18", "resnet50"]:
        model = timm.create_model(f"{name}.a1_in1k", pretrained=True, num_classes=0).eval()
        transform = timm.data.create_transform(**timm.data.resolve_data_config({}, model=model))
        with torch.no_grad():
            vectors[name] = {file: model(transform(Image.open(folder / file))[None])[0].numpy() for file in pictures}
    rounded = {
        model: {key: [round(float(x), 3) for x in v] for key, v in each.items()} for model, each in vectors.items()
    }
    (folder / "vectors.json").write_text(json.dumps(rounded, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
