"""Element-wise functions beside PyTorch and ONNX Runtime."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from case import Array, Case, Peer, channels_last, floats
from engines import onnx_peer, torch_peer
from torch.nn import functional

Shape = tuple[int, ...]
SIZES = [(1, 16, 7, 7), (1, 64, 56, 56), (4, 64, 127, 129)]

UNARY = {
    "abs": (torch.abs, onnx_peer("Abs")),
    "clamp": (
        lambda x: x.clamp(-0.5, 1),
        onnx_peer("Clip", extra_inputs=[np.array(bound, np.float32) for bound in (-0.5, 1)]),
    ),
    "elu": (functional.elu, onnx_peer("Elu")),
    "erf": (torch.erf, onnx_peer("Erf")),
    "exp": (torch.exp, onnx_peer("Exp")),
    "gelu": (functional.gelu, onnx_peer("Gelu")),
    "hard_sigmoid": (functional.hardsigmoid, onnx_peer("HardSigmoid", {"alpha": 1 / 6})),
    "hard_swish": (functional.hardswish, onnx_peer("HardSwish")),
    "leaky_relu": (functional.leaky_relu, onnx_peer("LeakyRelu")),
    "log": (torch.log, onnx_peer("Log")),
    "neg": (torch.neg, onnx_peer("Neg")),
    "relu": (torch.relu, onnx_peer("Relu")),
    "sigmoid": (torch.sigmoid, onnx_peer("Sigmoid")),
    "silu": (functional.silu, None),
    "softplus": (functional.softplus, onnx_peer("Softplus")),
    "sqrt": (torch.sqrt, onnx_peer("Sqrt")),
    "tanh": (torch.tanh, onnx_peer("Tanh")),
}

BINARY = {
    "add": (torch.add, onnx_peer("Add")),
    "div": (torch.div, onnx_peer("Div")),
    "maximum": (torch.maximum, onnx_peer("Max")),
    "minimum": (torch.minimum, onnx_peer("Min")),
    "mul": (torch.mul, onnx_peer("Mul")),
    "prelu": (lambda x, slope: torch.where(x < 0, slope * x, x), onnx_peer("PRelu")),
    "sub": (torch.sub, onnx_peer("Sub")),
}


def operands(
    name: str, shapes: list[Shape], nhwc: bool, random: np.random.Generator
) -> list[Array]:
    arrays = [floats(random, *shape) for shape in shapes]
    if name in ("log", "sqrt"):
        arrays = [np.abs(array) + np.float32(1e-6) for array in arrays]
    return [channels_last(array) if nhwc and array.ndim == 4 else array for array in arrays]


def case_of(name: str, shapes: list[Shape], nhwc: bool = False) -> Case:
    function, onnx = (UNARY | BINARY)[name]
    peers: dict[str, Peer] = {"torch": torch_peer(function)}
    if onnx is not None:
        peers["onnxruntime"] = onnx
    title = f"{name} {' '.join(map(str, shapes))}{' nhwc' if nhwc else ''}"
    inputs = partial(operands, name, shapes, nhwc)
    return Case(title, name, inputs, peers, channels_last=nhwc, tolerance=1e-6)


def cases() -> Iterator[Case]:
    for shape in SIZES:
        yield from (case_of(name, [shape]) for name in UNARY)
        yield from (case_of(name, [shape, shape]) for name in BINARY)
    for shape in [*SIZES, (1, 3, 224, 224), (1, 1151, 7, 7)]:
        for nhwc in (False, True):
            yield case_of("mul", [shape, (shape[1], 1, 1)], nhwc)
    yield case_of("add", [(12, 197, 197), (197,)])
    yield case_of("sub", [(1000, 1), (1, 91)])
