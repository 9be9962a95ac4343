"""Times int8 networks in turns with ONNX Runtime, OpenVINO and LiteRT, in one process.

A ratio is the peer's time over Weft's. An error is the root mean square of the distance from the
float network's answer, over that of the answer. Weft's may be little more than that of the file as
it is written, which ONNX Runtime computes in float when it is told not to optimise.

With --bf16 the float networks run in bfloat16 beside OpenVINO's, whose error Weft's may not pass.
"""

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np
from case import Array
from compare import as_arrays
from quantize_network import quantized_onnx, write_quantized_tflite
from race import Network, parse_options, print_summary, race, weft_on
from roofline import print_int8_roofline, print_roofline
from runtimes import litert_run, onnxruntime_run, openvino_run

NETWORKS = ["resnet18", "resnet50", "mobilenet_v2", "squeezenet1_1", "mnasnet1_0"]
TOLERANCE = 1.25  # Over the error of the file as it is written.
MOST_CODES_APART = 4


def as_written(model: Path, x: Array) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options).run(None, {"x0": x})


def error_of(result: Any, answer: Array) -> float:
    found = as_arrays(result)[0].reshape(answer.shape)
    return float(np.linalg.norm(found - answer) / np.linalg.norm(answer))


def compare_network(name: str, options: argparse.Namespace) -> tuple[bool, float]:
    network = Network(name)
    source, answer = network.export(options.build / "models")
    x = network.image()
    model = quantized_onnx(source, x)
    write_quantized_tflite(source, x, model.with_suffix(".tflite"))
    weft = weft_on(model, x, options)
    runtimes = {"onnxruntime": onnxruntime_run, "openvino": openvino_run, "litert": litert_run}
    peers = {peer: prepare(model, x, options.threads) for peer, prepare in runtimes.items()}
    ratio = race(name, weft, peers, options.threads)
    if options.layers:
        print_int8_roofline(weft, options.threads)
    results = {"as written": as_written(model, x), "weft": weft.results()}
    results |= {peer: run() for peer, run in peers.items()}
    errors = {engine: error_of(result, answer) for engine, result in results.items()}
    print("  errors: " + ", ".join(f"{engine} {error:.3f}" for engine, error in errors.items()))
    return errors["weft"] <= TOLERANCE * errors["as written"], ratio


def compare_in_bfloat16(name: str, options: argparse.Namespace) -> tuple[bool, float]:
    network = Network(name)
    model, answer = network.export(options.build / "models")
    x = network.image()
    weft = weft_on(model, x, options, precision="bf16")
    openvino = openvino_run(model, x, options.threads, "bf16")
    ratio = race(name, weft, {"openvino": openvino}, options.threads)
    if options.layers:
        print_roofline(weft, model, options.threads)
    ours, theirs = error_of(weft.results(), answer), error_of(openvino(), answer)
    print(f"  errors: weft {ours:.4f}, openvino {theirs:.4f}")
    return ours <= theirs, ratio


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
    ratio = race(model.stem, weft, {"litert": litert}, options.threads)
    if options.layers:
        print_int8_roofline(weft, options.threads)
    distance = np.abs(weft.results()[0].astype(int) - litert()).max()
    print(f"  codes differ by {distance} at most")
    return distance <= MOST_CODES_APART, ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="these networks, or int8 TFLite files")
    parser.add_argument("--bf16", action="store_true", help="bfloat16 in place of int8")
    options = parse_options(parser)
    logging.disable(logging.WARNING)

    compare = compare_in_bfloat16 if options.bf16 else compare_network
    outcomes = [
        compare_file(Path(name), options) if name.endswith(".tflite") else compare(name, options)
        for name in options.names or NETWORKS
    ]
    right, ratios = zip(*outcomes, strict=True)
    print_summary(ratios)
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
