"""Print the activation ranges by which ResNet-18 is quantised, from folders of varied photos.

pip install timm && python calibrate.py PHOTOS...
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import timm
import torch
from PIL import Image

PHOTOS_PER_FOLDER = 200
# The rare extremes are clipped, which leaves finer steps for everything else.
QUANTILE = 0.99995


def activations(model: torch.nn.Module, pixels: torch.Tensor) -> Iterator[torch.Tensor]:
    """In the order in which `resnet.rs` makes them."""
    yield pixels
    stem = model.bn1(model.conv1(pixels)).relu()
    yield stem
    # Pooling is fused only if it keeps its input's range.
    yield stem
    x = model.maxpool(stem)
    for block in [*model.layer1, *model.layer2, *model.layer3, *model.layer4]:
        yield (y := block.bn1(block.conv1(x)).relu())
        yield (y := block.bn2(block.conv2(y)))
        if block.downsample:
            yield (x := block.downsample(x))
        yield (x := (x + y).relu())


def main() -> None:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_data_config({}, model=model))
    paths = []
    for folder in sys.argv[1:]:
        photos = sorted(Path(folder).rglob("*.jpg"))
        paths += random.Random(0).sample(photos, min(len(photos), PHOTOS_PER_FOLDER))
    pixels = torch.stack([transform(Image.open(path).convert("RGB")) for path in paths])
    ranges = []
    with torch.no_grad():
        for values in activations(model, pixels):
            sample = values.flatten()[:: values.numel() // 4_000_000 * 2 + 1]
            low, high = torch.quantile(sample, torch.tensor([1 - QUANTILE, QUANTILE])).tolist()
            ranges.append([round(low, 2), round(high, 2)])
    print(ranges)


if __name__ == "__main__":
    main()
