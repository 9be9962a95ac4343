"""Writes the fuzzers' seeds into FOLDER/TARGET: the models of our tests, and some arrays.

The tests of tests/import run with their checks taken out, and their files kept.
"""

import hashlib
import io
import json
import sys
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import onnx

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / "import"), str(TESTS / "onnx")]

import backend_tests  # noqa: E402
import command  # noqa: E402
import test_tflite  # noqa: E402

FOLDER = Path(sys.argv[1])
MOST_BYTES = 16384


def keep(target, data):
    if len(data) <= MOST_BYTES:
        (FOLDER / target).mkdir(parents=True, exist_ok=True)
        (FOLDER / target / hashlib.sha1(data).hexdigest()).write_bytes(data)


def keep_model(_test, _command, model, *_options):
    keep("tflite" if model[4:8] == b"TFL3" else "onnx", model)
    return mock.MagicMock(returncode=0)


def keep_network(test, network, *_expected, **_how):
    """Also with its weights as inputs, whose shapes a mutation can change."""
    keep_model(test, None, network.file())
    graph, buffers = network.graph, network.model.buffers
    for index, tensor in enumerate(graph.tensors):
        if tensor.buffer and tensor.type == 0 and len(buffers[tensor.buffer].data) > 32:
            buffers[tensor.buffer].data = None
            graph.inputs = [*graph.inputs, index]
    keep_model(test, None, network.file())


def keep_models_of_import_tests():
    command.CommandTest.call = keep_model
    test_tflite.TfliteTest.check = keep_network
    names = [path.stem for path in (TESTS / "import").glob("test_onnx_*.py")]
    names += ["test_limits", "test_tflite.OperatorTest", "test_tflite.NetworkTest"]
    unittest.defaultTestLoader.loadTestsFromNames(names).run(unittest.TestResult())


def keep_node_tests():
    """One of each form. Its small inputs become constants, and in a second copy all do."""
    seen = set()
    for folder in sorted(backend_tests.TESTS.iterdir()):
        if "expanded" in folder.name:
            continue
        model = onnx.load(folder / "model.onnx")
        graph, first = model.graph, model.graph.node[0]
        form = first.op_type, len(first.input), *((a.name, a.s) for a in first.attribute)
        if form in seen or not backend_tests.is_in_scope(folder.name, graph):
            continue
        seen.add(form)
        arrays = backend_tests.tensors(folder / "test_data_set_0", "input")
        tensors = [
            onnx.numpy_helper.from_array(a, p.name)
            for a, p in zip(arrays, graph.input, strict=True)
        ]
        small = [tensor for tensor in tensors[1:] if np.prod(tensor.dims) <= 8]
        for constants in small, tensors:
            del graph.initializer[:]
            graph.initializer.extend(constants)
            keep("onnx", model.SerializeToString())


def keep_arrays():
    names = {"f": "F", "i": "I", "u": "U"}
    for code in ["f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "b1", ">f4"]:
        array = np.arange(6).astype(code).reshape(2, 3)
        for version, variant in [((1, 0), array), ((2, 0), array.T), ((3, 0), array[:0])]:
            file = io.BytesIO()
            np.lib.format.write_array(file, variant, version)
            keep("npy", file.getvalue())
        kind = array.dtype.kind
        name = "BOOL" if kind == "b" else f"{names[kind]}{8 * array.itemsize}"
        entries = {
            "__metadata__": {"format": "pt"},
            "a": {"dtype": name, "shape": [2, 3], "data_offsets": [2, 2 + array.nbytes]},
            "b": {"dtype": "BF16", "shape": [], "data_offsets": [0, 2]},
        }
        header = json.dumps(entries).encode()
        keep("safetensors", len(header).to_bytes(8, "little") + header + b"\0?" + array.tobytes())


def keep_cache_edits():
    for which in 0, 15, 16, 31:
        for edit in b"\0\0\0", b"\x11\0\1" + b"9" * 20, b"\4\0\1\2", b"\x14\0\xff":
            keep("cache", bytes([which]) + edit)


keep_models_of_import_tests()
keep_node_tests()
keep_arrays()
keep_cache_edits()
