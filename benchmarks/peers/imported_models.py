"""Checks and times the weft command beside ONNX Runtime, on models as PyTorch exports them.

imported_models.py WEFT [--target TARGET] [--dynamo] [NAME...]. Names are torchvision's. Weights are
seeded, with batch norms calibrated so that the signal reaches the last layer.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchvision
from case import floats, relative_error

NETWORKS = [
    "alexnet",
    "vgg16",
    "squeezenet1_1",
    "googlenet",
    "resnet18",
    "resnet50",
    "mobilenet_v2",
    "mobilenet_v3_large",
    "efficientnet_b0",
    "shufflenet_v2_x1_0",
]


def export(name: str, path: Path, dynamo: bool) -> None:
    torch.manual_seed(1)
    network = torchvision.models.get_model(name)
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(module.weight)
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        network.train()(torch.randn(4, 3, 224, 224))
    example = (torch.zeros(1, 3, 224, 224),)
    torch.onnx.export(
        network.eval(), example, path, input_names=["x"], dynamo=dynamo, verbose=False
    )


def compare(name: str, folder: Path, options: argparse.Namespace) -> bool:
    model = folder / "model.onnx"
    export(name, model, options.dynamo)
    feed = {"x": floats(np.random.default_rng(1), 1, 3, 224, 224)}
    np.save(folder / "x.npy", feed["x"])

    def weft(command: str, *extra: str | Path) -> str:
        common = ["--target", options.target, "--strict", "--threads", "1"]
        arguments = [options.weft, command, model, "--input", f"x={folder}/x.npy", *common, *extra]
        return subprocess.check_output(arguments, text=True)

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    start = time.perf_counter()
    session = onnxruntime.InferenceSession(model, settings)
    load_ms = 1e3 * (time.perf_counter() - start)
    weft("run", "--output-dir", folder)
    error = relative_error([np.load(folder / "output_0.npy")], session.run(None, feed)[:1])
    run_ms = 1e3 * statistics.median(
        timeit.repeat(lambda: session.run(None, feed), number=1, repeat=9)
    )
    ours = json.loads(weft("bench", "--json"))
    print(
        f"{name:20} error {error:.0e}  run {ours['median_ms']:7.2f} ms, "
        f"{run_ms / ours['median_ms']:.2f}x  load {ours['load_ms']:6.0f} ms, "
        f"{load_ms / ours['load_ms']:.2f}x",
        flush=True,
    )
    return error <= 1e-4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft")
    parser.add_argument("names", nargs="*", default=NETWORKS)
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--dynamo", action="store_true", help="use PyTorch's newer exporter")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        agreements = [compare(name, Path(folder), options) for name in options.names]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
