"""Times whole networks in turns with ONNX Runtime, OpenVINO, ncnn and LiteRT, in one process.

Every answer is checked against PyTorch in float64. A ratio is the peer's time over Weft's.
"""

import argparse
import statistics
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bridge import Weft, load_module
from case import Array, Case, Run, floats, relative_error
from compare import as_arrays, interleaved_medians
from model_exports import CLASSIFIERS, seeded
from roofline import print_roofline
from runtimes import RUNTIMES

# A peer that is further off than this has not computed the same network.
PEER_TOLERANCE = 1e-3
TOLERANCE = 1e-4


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


# No kernel or constant was tuned on these.
UNSEEN = [
    Network("timm.regnety_008", size=256),
    Network("timm.mnasnet_100", size=160),
    Network("timm.densenet121", size=192),
    Network("timm.resnet34", batch=8, size=128),
    Network("timm.deit_tiny_patch16_224", batch=8),
]


def peers_for(model: Path, x: Array, answer: Array, threads: int) -> dict[str, Run]:
    peers = {}
    for name, prepare in RUNTIMES.items():
        try:
            run = prepare(model, x, threads)
            if (error := relative_error(as_arrays(run()), [answer])) > PEER_TOLERANCE:
                raise NotImplementedError(f"its answer is off by {error:.0e}")
            peers[name] = run
        except NotImplementedError as reason:
            print(f"({name} is left out of {model.stem}: {reason})")
    return peers


def compare(network: Network, options: argparse.Namespace) -> tuple[float, float]:
    """Prints the network's line; gives Weft's error and its ratio to the fastest peer."""
    model, answer = network.export(options.build / "models")
    x = network.image()
    case = Case(model.stem, "file", lambda random: [x], {}, {"path": str(model)})
    module = load_module(options.build / "benchmarks/peers/libnetworks.so")
    weft = Weft(module, case, [x], "cpu", options.threads)
    error = relative_error(weft.results(), [answer])
    peers = peers_for(model, x, answer, options.threads)
    seconds = interleaved_medians({"weft": weft.run, **peers}, options.threads)
    ratios = {name: seconds[name] / seconds["weft"] for name in peers}
    each = "  ".join(f"{name} {ratio:.2f}x" for name, ratio in ratios.items())
    least = min(ratios.values())
    ours = f"{1e3 * seconds['weft']:7.2f} ms  error {error:.0e}"
    print(f"{model.stem:34}{ours}  {least:.2f}x  ({each})", flush=True)
    if options.layers:
        print_roofline(weft, model, options.threads)
    return error, least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these networks")
    parser.add_argument("--unseen", action="store_true", help="five others, in place of the ten")
    parser.add_argument("--layers", action="store_true", help="show each step's roofline")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--build", type=Path, default=Path("build/native"))
    options = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)

    networks = UNSEEN if options.unseen else [Network(name) for name in CLASSIFIERS]
    chosen = [network for network in networks if network.name in options.names or not options.names]
    errors, ratios = zip(*(compare(network, options) for network in chosen), strict=True)
    print(
        f"over the fastest peer: {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"
    )
    return 0 if max(errors) <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
