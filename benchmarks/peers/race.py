"""What the comparisons of whole networks share: their options, their files and their timing."""

import argparse
import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bridge import Weft, load_module
from case import Array, Case, Run, floats
from compare import interleaved_medians
from model_exports import seeded


@dataclass(frozen=True)
class Network:
    name: str
    batch: int = 1
    size: int = 224

    def image(self) -> Array:
        return floats(np.random.default_rng(1), self.batch, 3, self.size, self.size)

    def export(self, folder: Path) -> tuple[Path, Array]:
        """The ONNX file and the right answer, which are kept for later runs."""
        model = folder / f"{self.name.replace('.', '_')}_{self.batch}x{self.size}.onnx"
        answer = model.with_suffix(".npy")
        if not answer.exists():
            import torch

            folder.mkdir(parents=True, exist_ok=True)
            network, image = seeded(self.name, self.size), torch.from_numpy(self.image())
            torch.onnx.export(network, (image,), model, input_names=["x0"], dynamo=False)
            np.save(answer, network.double()(image.double()).detach().numpy())
        return model, np.load(answer)


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--layers", action="store_true", help="show each step's roofline")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--build", type=Path, default=Path("build/native"))
    warnings.simplefilter("ignore", DeprecationWarning)
    return parser.parse_args()


def weft_on(
    model: Path, x: Array, options: argparse.Namespace, codes: Any = None, precision: str = "f32"
) -> Weft:
    """`codes` are the scale and zero point of `x`, if it has any."""
    attributes = {"path": str(model), "precision": precision}
    quantization = {0: codes} if codes else {}
    case = Case(model.stem, "file", lambda random: [x], {}, attributes, quantization=quantization)
    module = load_module(options.build / "benchmarks/peers/libnetworks.so")
    return Weft(module, case, [x], "cpu", options.threads)


def race(name: str, weft: Weft, peers: Mapping[str, Run], threads: int, remark: str = "") -> float:
    """Prints the network's line, and gives Weft's ratio to the fastest peer."""
    seconds = interleaved_medians({"weft": weft.run, **peers}, threads)
    ratios = {peer: seconds[peer] / seconds["weft"] for peer in peers}
    each = "  ".join(f"{peer} {ratio:.2f}x" for peer, ratio in ratios.items())
    least = min(ratios.values())
    print(f"{name:34}{1e3 * seconds['weft']:8.3f} ms{remark}  {least:.2f}x  ({each})", flush=True)
    return least


def print_summary(ratios: Sequence[float]) -> None:
    mean = statistics.geometric_mean(ratios)
    print(f"over the fastest peer: {mean:.2f}x, least {min(ratios):.2f}x")
