"""Softmax, response normalisation and batch normalisation beside PyTorch and ONNX Runtime."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from case import Array, Case, channels_last, floats
from engines import onnx_peer, torch_peer
from torch.nn import functional

Shape = tuple[int, ...]


def operands(shape: Shape, nhwc: bool, parameters: int, random: np.random.Generator) -> list[Array]:
    x = floats(random, *shape) * 3
    per_channel = [random.uniform(0.5, 2, shape[1]).astype(np.float32) for _ in range(parameters)]
    return [channels_last(x) if nhwc else x, *per_channel]


def softmax(builder: str, shape: Shape, axis: int) -> Case:
    peers = {
        "torch": torch_peer(lambda x: getattr(x, builder)(axis)),
        "onnxruntime": onnx_peer(builder.title().replace("_", ""), {"axis": axis}),
    }
    inputs = partial(operands, shape, False, 0)
    return Case(
        f"{builder} {shape} axis {axis}", builder, inputs, peers, {"axis": axis}, tolerance=1e-5
    )


def lrn(shape: Shape, beta: float, nhwc: bool) -> Case:
    attributes = {"size": 5, "alpha": 0.1, "beta": beta, "bias": 2.0}
    peers = {
        "torch": torch_peer(lambda x: functional.local_response_norm(x, 5, 0.1, beta, 2)),
        "onnxruntime": onnx_peer("LRN", attributes),
    }
    name = f"lrn {shape} beta {beta}{' nhwc' if nhwc else ''}"
    inputs = partial(operands, shape, nhwc, 0)
    return Case(name, "lrn", inputs, peers, attributes, channels_last=nhwc, tolerance=1e-5)


def batch_norm(shape: Shape, nhwc: bool) -> Case:
    def in_torch(x: Any, scale: Any, bias: Any, mean: Any, variance: Any) -> Any:
        return functional.batch_norm(x, mean, variance, scale, bias)

    fixed = (1, 2, 3, 4)
    peers = {
        "torch": torch_peer(in_torch),
        "onnxruntime": onnx_peer("BatchNormalization", constants=fixed),
    }
    name = f"batch_norm {shape}{' nhwc' if nhwc else ''}"
    inputs = partial(operands, shape, nhwc, len(fixed))
    return Case(
        name, "batch_norm", inputs, peers, constants=fixed, channels_last=nhwc, tolerance=1e-6
    )


def cases() -> Iterator[Case]:
    for builder in ("softmax", "log_softmax"):
        for rows in [(1, 1000), (20000, 2), (8732, 21), (12, 197, 197), (4, 50257), (4096, 1024)]:
            yield softmax(builder, rows, -1)
        for columns in [(1, 21, 257, 257), (1, 1000, 13, 13), (100, 91, 2)]:
            yield softmax(builder, columns, 1)
    for nhwc in (False, True):
        yield lrn((1, 96, 55, 55), 0.75, nhwc)
        yield lrn((1, 256, 13, 13), 0.6, nhwc)
        for shape in [(1, 16, 7, 7), (1, 512, 7, 7), (1, 64, 56, 56), (4, 64, 127, 129)]:
            yield batch_norm(shape, nhwc)
