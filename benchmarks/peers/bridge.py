"""Weft's side of a case, through the graph API of a module that bridge.cpp is linked into."""

import ctypes
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from case import Array, Case, channels_last

# In the order of weft::DataType; NumPy has no bfloat16.
TYPES = ["f4", "f2", "V2", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "b1"]


def describe(array: Array) -> dict[str, Any]:
    return {
        "address": array.ctypes.data,
        "type": TYPES.index(array.dtype.str[1:]),
        "shape": array.shape,
        "strides": [stride // array.itemsize for stride in array.strides],
    }


def load_module(path: Path) -> ctypes.CDLL:
    module = ctypes.CDLL(str(path))
    module.peer_create.restype = ctypes.c_void_p
    for name in ("peer_build", "peer_bind_outputs", "peer_run", "peer_outputs", "peer_profile"):
        getattr(module, name).restype = ctypes.c_char_p
    return module


def check(error: bytes | None) -> None:
    if error is not None:
        raise RuntimeError(error.decode())


class Weft:
    """A session that reads the case's arrays in place and writes to arrays of its own."""

    def __init__(
        self, module: ctypes.CDLL, case: Case, inputs: Sequence[Array], target: str, threads: int
    ) -> None:
        self.module = module
        self.handle = ctypes.c_void_p(module.peer_create())
        tensors = [describe(x) | {"constant": i in case.constants} for i, x in enumerate(inputs)]
        for index, quantization in case.quantization.items():
            tensors[index]["quantization"] = quantization
        request = {
            "builder": case.builder,
            "attributes": case.attributes,
            "inputs": tensors,
            "target": target,
            "threads": threads,
        }
        check(module.peer_build(self.handle, json.dumps(request).encode()))

        if case.sized_by_run:
            self.run()
        arrays = [np.zeros(o["shape"], TYPES[o["type"]]) for o in self.outputs(case.sized_by_run)]
        self.arrays = [channels_last(a) if case.channels_last and a.ndim > 2 else a for a in arrays]
        bound = json.dumps([describe(array) for array in self.arrays])
        check(module.peer_bind_outputs(self.handle, bound.encode()))

    def __del__(self) -> None:
        self.module.peer_destroy(self.handle)

    def outputs(self, actual: bool) -> Any:
        return json.loads(self.module.peer_outputs(self.handle, actual))

    def run(self) -> None:
        check(self.module.peer_run(self.handle))

    def profile(self) -> Any:
        """Runs, and gives each step's nodes, kernel, operations, bytes of tensors and time."""
        return json.loads(self.module.peer_profile(self.handle))

    def results(self) -> list[Array]:
        """Runs, and gives the outputs cut to their counts."""
        self.run()
        pairs = zip(self.arrays, self.outputs(actual=True), strict=True)
        return [array[: info["shape"][0]] if array.ndim else array for array, info in pairs]
