"""Times whole networks in turns with ONNX Runtime, OpenVINO, ncnn and LiteRT, in one process.

Every answer is checked against PyTorch in float64. A ratio is the peer's time over Weft's.
"""

import argparse
import sys
from pathlib import Path

from case import Array, Run, relative_error
from compare import as_arrays
from model_exports import CLASSIFIERS
from race import Network, parse_options, print_summary, race, weft_on
from roofline import print_roofline
from runtimes import RUNTIMES

# A peer that is further off than this has not computed the same network.
PEER_TOLERANCE = 1e-3
TOLERANCE = 1e-4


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
    weft = weft_on(model, x, options)
    error = relative_error(weft.results(), [answer])
    peers = peers_for(model, x, answer, options.threads)
    least = race(model.stem, weft, peers, options.threads, f"  error {error:.0e}")
    if options.layers:
        print_roofline(weft, model, options.threads)
    return error, least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these networks")
    parser.add_argument("--unseen", action="store_true", help="five others, in place of the ten")
    options = parse_options(parser)

    networks = UNSEEN if options.unseen else [Network(name) for name in CLASSIFIERS]
    chosen = [network for network in networks if network.name in options.names or not options.names]
    errors, ratios = zip(*(compare(network, options) for network in chosen), strict=True)
    print_summary(ratios)
    return 0 if max(errors) <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
