"""Runs ONNX's own node tests through the weft command.

A test is in scope if it is one of inference, with only the operators in operators.txt, on float32,
float16, integer or bool tensors. Each of those must pass. Others may be refused, but a wrong answer
or a crash fails in any test.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

HERE = Path(__file__).parent
TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
TYPES = {
    TensorProto.DataType.Value(name)
    for name in "FLOAT FLOAT16 BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64".split()  # noqa: SIM905
}

# The operators that may leave OpenCL for the CPU. Each of them must, so that the list stays true;
# all others run with --strict.
FALL_BACK = set()


def words_of(name):
    return set(re.sub(r"#.*", "", (HERE / name).read_text()).split())


def operators_of(graph):
    inner = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return {node.op_type for node in graph.node}.union(*map(operators_of, inner))


def is_in_scope(name, graph):
    types = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    listed = operators_of(graph) <= words_of("operators.txt")
    return listed and types <= TYPES and "training" not in name


def tensors(folder, role):
    paths = sorted(folder.glob(f"{role}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def absolute_tolerance(graph, expected):
    """ONNX's own, except for DFT.

    Those tests expect their generator's rounding errors where the exact result is zero: 1.9e-7 in
    test_dft_inverse. They get two float32 steps of the largest result.
    """
    return 2.0**-22 * np.abs(expected).max() if "DFT" in operators_of(graph) else 1e-7


def difference(found, expected, graph):
    """What is wrong; empty if nothing."""
    if expected.dtype.name == "bfloat16":
        expected = expected.astype(np.float32)
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return f"{found.dtype}{found.shape}, not {expected.dtype}{expected.shape}"
    if expected.dtype.kind != "f":
        return "" if np.array_equal(found, expected) else "other values"
    if np.allclose(
        found, expected, rtol=1e-3, atol=absolute_tolerance(graph, expected), equal_nan=True
    ):
        return ""
    return f"off by {np.nanmax(np.abs(found.astype(float) - expected)):.3g}"


def run_test(folder, graph, command):
    """Gives "passed", "refused" or "wrong", and why."""
    data = folder / "test_data_set_0"
    ports = [*graph.input, *graph.output]
    readable = all(
        port.type.tensor_type.elem_type in TYPES | {TensorProto.DOUBLE} for port in ports
    )
    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["run", folder / "model.onnx", "--output-dir", scratch]
        for index, array in enumerate(tensors(data, "input") if readable else []):
            np.save(f"{scratch}/{index}.npy", array)
            arguments += ["--input", f"{graph.input[index].name}={scratch}/{index}.npy"]
        result = subprocess.run(
            [*command[:1], *arguments, *command[1:]], capture_output=True, text=True, timeout=300
        )
        if result.returncode != 0:
            return "refused" if result.returncode == 1 else "wrong", " ".join(result.stderr.split())
        for index, expected in enumerate(tensors(data, "output")):
            if fault := difference(np.load(f"{scratch}/output_{index}.npy"), expected, graph):
                return "wrong", f"output {index}: {fault}"
    return "passed", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", help="the command")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--filter", default="", help="only the tests that match this pattern")
    options = parser.parse_args()
    command = [options.weft, "--target", options.target, "--threads", "1"]

    def judge(folder):
        """Gives whether the test is in scope, and its verdict."""
        graph = onnx.load(folder / "model.onnx").graph
        in_scope = is_in_scope(folder.name, graph)
        outcome, reason = run_test(folder, graph, [*command, "--strict"])
        if options.target == "opencl" and operators_of(graph) & FALL_BACK:
            if outcome == "refused":
                outcome, reason = run_test(folder, graph, command)
            else:
                outcome, reason = "wrong", "it did not fall back, but is listed in FALL_BACK"
        if outcome == "passed" or (outcome == "refused" and not in_scope):
            return in_scope, outcome
        print(f"{folder.name}: {outcome}: {reason}"[:300], flush=True)
        return in_scope, "failed"

    folders = [path for path in sorted(TESTS.iterdir()) if re.search(options.filter, path.name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = Counter(pool.map(judge, folders))
    for in_scope, title in [(False, "out of scope"), (True, "in scope")]:
        passed, failed, refused = (counts[in_scope, v] for v in ("passed", "failed", "refused"))
        print(
            f"{passed + failed + refused} ONNX node tests {title} on {options.target}: "
            f"{passed} passed, {failed} failed, {refused} refused"
        )
    return 1 if counts[True, "failed"] or counts[False, "failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
