"""Writes what PyTorch's ResNet-18 makes of a photo, for `examples/resnet` to check each target.

resnet_logits.py FOLDER [PHOTO] gives input.npy, logits.npy and weights.safetensors. The photo is
scikit-image's cat by default, which is saved as photo.png.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import timm
import torch
from networks_cases import weights_path
from PIL import Image
from skimage import data


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    photo = Image.open(sys.argv[2]) if len(sys.argv) > 2 else Image.fromarray(data.cat())
    network = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    image = prepare(photo.convert("RGB"))[None]
    with torch.no_grad():
        logits = network(image)

    photo.save(folder / "photo.png")
    np.save(folder / "input.npy", image.numpy())
    np.save(folder / "logits.npy", logits.numpy())
    shutil.copyfile(weights_path(18), folder / "weights.safetensors")
    print(logits.softmax(1).topk(5))


if __name__ == "__main__":
    main()
