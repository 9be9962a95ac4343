"""Runs ONNX's own node tests through the weft command.

Every test of the operators in operators.txt must pass, or be refused and listed in not_yet.txt. A
wrong answer or a crash fails in any test.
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


def words_of(name):
    return set(re.sub(r"#.*", "", (HERE / name).read_text()).split())


def operators_of(graph):
    inner = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return {node.op_type for node in graph.node}.union(*map(operators_of, inner))


def is_in_scope(graph):
    """Whether it has only the operators that Weft means to import, on its usual types."""
    types = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    return operators_of(graph) <= words_of("operators.txt") and types <= TYPES


def tensors(folder, role):
    paths = sorted(folder.glob(f"{role}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def difference(found, expected):
    """What is wrong, within ONNX's own tolerances; empty if nothing."""
    if expected.dtype.name == "bfloat16":
        expected = expected.astype(np.float32)
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return f"{found.dtype}{found.shape}, not {expected.dtype}{expected.shape}"
    if expected.dtype.kind != "f":
        return "" if np.array_equal(found, expected) else "other values"
    if np.allclose(found, expected, rtol=1e-3, atol=1e-7, equal_nan=True):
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
        result = subprocess.run(command(arguments), capture_output=True, text=True, timeout=300)
        if result.returncode != 0:
            return "refused" if result.returncode == 1 else "wrong", " ".join(result.stderr.split())
        for index, expected in enumerate(tensors(data, "output")):
            if fault := difference(np.load(f"{scratch}/output_{index}.npy"), expected):
                return "wrong", f"output {index}: {fault}"
    return "passed", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", help="the command")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--filter", default="", help="only the tests that match this pattern")
    options = parser.parse_args()
    not_yet = words_of("not_yet.txt")

    def command(arguments):
        return [options.weft, *arguments, "--target", options.target, "--strict", "--threads", "1"]

    def judge(folder):
        graph = onnx.load(folder / "model.onnx").graph
        outcome, reason = run_test(folder, graph, command)
        if outcome == "refused" and not is_in_scope(graph):
            return "out of scope"
        # The list is the CPU's; another target may take more.
        allowed = {"refused"} if folder.name in not_yet else {"passed"}
        if outcome in allowed or (outcome == "passed" and options.target != "cpu"):
            return outcome
        print(f"{folder.name}: {outcome} {reason or 'but listed in not_yet.txt'}"[:300], flush=True)
        return "failed"

    folders = [path for path in sorted(TESTS.iterdir()) if re.search(options.filter, path.name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = Counter(pool.map(judge, folders))
    print(f"ONNX node tests on {options.target}: {counts['out of scope']} refused as out of scope")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['refused']} skipped")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
