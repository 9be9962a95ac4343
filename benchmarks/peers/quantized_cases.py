"""Operators of 8-bit codes, other than the products, beside ONNX Runtime's. Images are NHWC."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from case import Array, Case, floats
from engines import onnx_peer

Scale = tuple[float, int]
X: Scale = (0.05, 120)
Y: Scale = (0.07, 100)
UNIT: Scale = (1 / 256, 0)


def operands(*scales: Scale) -> list[Array]:
    return [a for s, zero in scales for a in (np.array(s, np.float32), np.array(zero, np.uint8))]


def steps_apart(found: Sequence[Array], expected: Sequence[Array]) -> float:
    return float(np.abs(found[0].astype(float) - expected[0]).max())


def case(
    operator: str, shapes: list[tuple[int, ...]], result: Scale, extra: list[Array], **given: Any
) -> Case:
    """ONNX Runtime gets `extra` after the codes, except that a second input follows one scale."""

    def inputs(random: np.random.Generator) -> list[Array]:
        if operator == "QuantizeLinear":
            return [floats(random, *shapes[0])]
        first, *rest = (random.integers(0, 256, shape, np.uint8) for shape in shapes)
        return [first, *operands(X), *rest] if rest else [first]

    contributed = operator.startswith(("QLinear", "Nhwc"))
    is_binary = len(shapes) > 1
    attributes = given | ({"domain": "com.microsoft"} if contributed else {})
    constants = [1, 2] if is_binary else []
    return Case(
        f"{operator} {' '.join(map(str, shapes))}",
        operator,
        inputs,
        {"onnxruntime": onnx_peer(operator, attributes, extra, constants=constants)},
        {"scale": result[0], "zero_point": result[1], **given},
        constants,
        {} if operator == "QuantizeLinear" else dict.fromkeys([0, 3] if is_binary else [0], X),
        tolerance=1,
        error=steps_apart,
    )


def cases() -> Iterator[Case]:
    photo, wide, gated = (1, 3, 224, 224), (1, 56, 56, 256), (1, 28, 28, 120)
    halving = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
    same = halving | {"strides": [1, 1]}
    yield case("QuantizeLinear", [photo], X, operands(X))
    yield case("DequantizeLinear", [photo], X, operands(X))
    yield case("QLinearAdd", [wide, wide], Y, operands(X, Y))
    yield case("QLinearMul", [gated, (1, 1, 1, 120)], Y, operands(X, Y))
    yield case("QLinearSigmoid", [wide], UNIT, operands(X, UNIT))
    yield case("QLinearSoftmax", [(1917, 91)], UNIT, operands(X, UNIT), axis=-1, opset=13)
    yield case("NhwcMaxPool", [(1, 112, 112, 64)], X, [], **halving)
    yield case("QLinearAveragePool", [(1, 35, 35, 192)], Y, operands(X, Y), channels_last=1, **same)
    yield case("QLinearGlobalAveragePool", [(1, 7, 7, 2048)], Y, operands(X, Y), channels_last=1)
    doubling = [np.empty(0, np.float32), np.array([1, 2, 2, 1], np.float32)]
    yield case("Resize", [(1, 56, 56, 64)], X, doubling, mode="linear")
