"""Times int8 networks in turns with ONNX Runtime, OpenVINO and LiteRT, in one process.

A ratio is the peer's time over Weft's. An error is the root mean square of the distance from the
float network's answer, over that of the answer. Weft's may be little more than that of the file as
it is written, which ONNX Runtime computes in float when it is told not to optimise.
"""

import argparse
import logging
import re
import statistics
import sys
import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from bridge import Weft, load_module
from case import Array, Case, Run
from compare import as_arrays, interleaved_medians
from quantize_network import quantized_onnx, write_quantized_tflite
from roofline import COPY, ceiling
from runtimes import litert_run, onnxruntime_run, openvino_run
from whole_networks import Network

NETWORKS = ["resnet18", "resnet50", "mobilenet_v2", "squeezenet1_1", "mnasnet1_0"]
TOLERANCE = 1.25  # Over the error of the file as it is written.
MOST_CODES_APART = 4
CODES = 4  # `Bound::CODES`.


def weft_on(model: Path, x: Array, options: argparse.Namespace, codes: Any = None) -> Weft:
    """`codes` are the scale and zero point of `x`, if it has any."""
    path, quantization = {"path": str(model)}, {0: codes} if codes else {}
    case = Case(model.stem, "file", lambda random: [x], {}, path, quantization=quantization)
    module = load_module(options.build / "benchmarks/peers/libnetworks.so")
    return Weft(module, case, [x], "cpu", options.threads)


def as_written(model: Path, x: Array) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options).run(None, {"x0": x})


def error_of(result: Any, answer: Array) -> float:
    found = as_arrays(result)[0].reshape(answer.shape)
    return float(np.linalg.norm(found - answer) / np.linalg.norm(answer))


def print_steps(weft: Weft, threads: int) -> None:
    """A step's roofline is the longer of its multiplications at the peak of the dot step, and of a
    copy of its tensors."""
    peak = ceiling(weft.module, CODES, 0, threads)
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for runs in zip(*(weft.profile() for _ in range(9)), strict=True):
        step, taken = runs[0], statistics.median(run["us"] for run in runs)
        operations = step["operations"]
        if form := re.search(r"winograd (\d)", step["kernel"]):
            operations *= ((int(form[1]) + 2) / 3 / int(form[1])) ** 2
        copy = ceiling(weft.module, COPY, 1 << step["bytes"].bit_length(), threads)
        least = 1e6 * max(operations / peak, step["bytes"] / copy)
        kernel = re.sub(r"int8 | by [^>]*\w", "", step["kernel"])
        print(f"  {step['nodes'][0][-44:]:45}{kernel:44}{taken:9.1f} us{least / taken:6.0%}")
        totals[kernel][0] += taken
        totals[kernel][1] += least
    whole = sum(taken for taken, _ in totals.values())
    for kernel, (taken, least) in sorted(totals.items(), key=lambda item: -item[1][0]):
        print(f"  {kernel:44}{taken / whole:4.0%} of the time, at {least / taken:.0%} of roofline")


def race(name: str, weft: Weft, peers: Mapping[str, Run], options: argparse.Namespace) -> float:
    """Prints the network's line, and gives Weft's ratio to the fastest peer."""
    seconds = interleaved_medians({"weft": weft.run, **peers}, options.threads)
    ratios = {peer: seconds[peer] / seconds["weft"] for peer in peers}
    each = "  ".join(f"{peer} {ratio:.2f}x" for peer, ratio in ratios.items())
    least = min(ratios.values())
    print(f"{name:26}{1e3 * seconds['weft']:8.3f} ms  {least:.2f}x  ({each})", flush=True)
    if options.layers:
        print_steps(weft, options.threads)
    return least


def compare_network(name: str, options: argparse.Namespace) -> tuple[bool, float]:
    network = Network(name)
    source, answer = network.export(options.build / "models")
    x = network.image()
    model = quantized_onnx(source, x)
    write_quantized_tflite(source, x, model.with_suffix(".tflite"))
    weft = weft_on(model, x, options)
    runtimes = {"onnxruntime": onnxruntime_run, "openvino": openvino_run, "litert": litert_run}
    peers = {peer: prepare(model, x, options.threads) for peer, prepare in runtimes.items()}
    ratio = race(name, weft, peers, options)
    results = {"as written": as_written(model, x), "weft": weft.results()}
    results |= {peer: run() for peer, run in peers.items()}
    errors = {engine: error_of(result, answer) for engine, result in results.items()}
    print("  errors: " + ", ".join(f"{engine} {error:.3f}" for engine, error in errors.items()))
    return errors["weft"] <= TOLERANCE * errors["as written"], ratio


def compare_file(model: Path, options: argparse.Namespace) -> tuple[bool, float]:
    """A TFLite file from int8 to int8. LiteRT rounds otherwise, so codes may differ a little."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_path=str(model), num_threads=options.threads)
    interpreter.allocate_tensors()
    source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    x = np.random.default_rng(1).integers(-128, 128, source["shape"], np.int8)

    def litert() -> Any:
        interpreter.set_tensor(source["index"], x)
        interpreter.invoke()
        return interpreter.get_tensor(result["index"])

    weft = weft_on(model, x, options, source["quantization"])
    ratio = race(model.stem, weft, {"litert": litert}, options)
    distance = np.abs(weft.results()[0].astype(int) - litert()).max()
    print(f"  codes differ by {distance} at most")
    return distance <= MOST_CODES_APART, ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="these networks, or int8 TFLite files")
    parser.add_argument("--layers", action="store_true", help="show each step's roofline")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--build", type=Path, default=Path("build/native"))
    options = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)
    logging.disable(logging.WARNING)

    outcomes = [
        compare_file(Path(name), options)
        if name.endswith(".tflite")
        else compare_network(name, options)
        for name in options.names or NETWORKS
    ]
    right, ratios = zip(*outcomes, strict=True)
    mean = statistics.geometric_mean(ratios)
    print(f"over the fastest peer: {mean:.2f}x, least {min(ratios):.2f}x")
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
