"""A typical node of every ONNX operator that Weft imports, on a small or a large image."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from case import Array, Case
from imported_cases import Operand, Shape, node_case

ANY_REAL = """Abs Asinh Atan Ceil Celu Cos Cosh Dropout Elu Erf Exp Flatten Floor Gelu
GlobalAveragePool GlobalMaxPool HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu LogSoftmax
LpNormalization MeanVarianceNormalization Mish Neg Reciprocal Relu Round Selu Shape Sigmoid Sign Sin
Sinh Size Softmax Softplus Softsign Tanh ThresholdedRelu Transpose Trilu"""
FRACTIONS = "Acos Asin Atanh Log Sqrt Tan"
TWO_REALS = "Add Div Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mul Sub Sum"
TWO_INTEGERS = "BitwiseAnd BitwiseOr BitwiseXor Equal Mod"
REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"


def ints(*values: Any) -> Array:
    return np.array(values, np.int64)


def reals(*values: float) -> Array:
    return np.array(values, np.float32)


class Nodes:
    """Operands follow the image `x`, which is [1, channels, height, width] with even extents."""

    def __init__(self, name: str, x: Shape) -> None:
        self.x = x
        self.node = partial(node_case, name)
        self.random = np.random.default_rng(1)

    def uniform(self, low: float, high: float, *shape: int) -> Array:
        return self.random.uniform(low, high, shape or self.x).astype(np.float32)

    def integers(self, low: int, high: int, dtype: Any, *shape: int) -> Array:
        return self.random.integers(low, high, shape or self.x).astype(dtype)

    def boxes(self, count: int) -> Array:
        corners = self.uniform(0, self.x[2] / 2, count, 2)
        return np.hstack([corners, corners + self.uniform(1, self.x[2] / 2 - 1, count, 2)])

    def elementwise(self) -> Iterator[Case]:
        x, node = self.x, self.node
        flags = [self.integers(0, 2, bool) for _ in range(2)]
        words = [self.integers(1, 30, np.int32) for _ in range(2)]
        yield from (node(name, [x]) for name in ANY_REAL.split())
        yield from (node(name, [self.uniform(0.1, 0.9)]) for name in FRACTIONS.split())
        yield from (node(name, [x, x], fed=2) for name in TWO_REALS.split())
        yield from (node(name, words, fed=2) for name in TWO_INTEGERS.split())
        yield from (node(name, flags, fed=2) for name in ("And", "Or", "Xor"))
        yield node("Acosh", [self.uniform(1, 9)])
        yield node("BitShift", [(w % 8).astype(np.uint8) for w in words], fed=2, direction="LEFT")
        yield node("BitwiseNot", words[:1])
        yield node("Cast", [x], to=6)
        yield node("CastLike", [words[0], reals(0)])
        yield node("Clip", [x, reals(0)[0, ...], reals(6)[0, ...]])
        yield node("Not", flags[:1])
        yield node("Pow", [self.uniform(0.1, 2), x], fed=2)
        yield node("PRelu", [x, (x[1], 1, 1)])
        yield node("Swish", [x], opset=24)
        yield node("Where", [flags[0], x, x], fed=3)

    def rearrangements(self) -> Iterator[Case]:
        x, node = self.x, self.node
        yield node("Concat", [x, x], fed=2, axis=1)
        yield node("DepthToSpace", [x], blocksize=2)
        yield node("Expand", [(1, x[1], 1, x[3]), ints(*x)])
        yield node("Pad", [x, ints(0, 0, 1, 1, 0, 0, 1, 1)])
        yield node("Reshape", [x, ints(x[1], -1)])
        yield node("Slice", [x, ints(1, 1), ints(-1, -1), ints(2, 3)])
        yield node("SpaceToDepth", [x], blocksize=2)
        yield node("Split", [x], outputs=2, axis=1, num_outputs=2)
        yield node("Squeeze", [x, ints(0)])
        yield node("Tile", [x, ints(1, 1, 2, 2)])
        yield node("Unsqueeze", [x, ints(0)])

    def indexing(self) -> Iterator[Case]:
        x, node = self.x, self.node
        _, channels, height, width = x
        rows = self.random.permutation(channels * height)
        shuffled = self.random.permuted(np.broadcast_to(np.arange(width), x), axis=-1).copy()
        table = (channels * height, width)
        yield node("CumSum", [x, np.array(3)])
        yield node("Gather", [table, rows], fed=2)
        yield node("GatherElements", [x, shuffled], fed=2, axis=3)
        yield node("GatherND", [table, rows[:, None].copy()], fed=2)
        yield replace(node("NonZero", [self.integers(0, 2, bool)]), sized_by_run=True)
        yield node("OneHot", [self.integers(0, width, np.int64, *x[1:3]), ints(width), reals(0, 1)])
        yield node("ScatterElements", [x, shuffled, x], fed=3, axis=3)
        yield node("ScatterND", [table, rows[:, None].copy(), table], fed=3)
        yield node("TopK", [x, ints(5)], outputs=2)

    def reductions(self) -> Iterator[Case]:
        x, node = self.x, self.node
        for name in REDUCTIONS.split():
            yield node(f"Reduce{name}", [self.uniform(0.5, 1.5), ints(1)])
        yield from (node(name, [x], axis=1) for name in ("ArgMax", "ArgMin"))
        per_channel = [x[1:2]] * 2
        yield node("BatchNormalization", [x, *per_channel, x[1:2], self.uniform(1, 2, x[1])])
        yield node("GroupNormalization", [x, *per_channel], num_groups=2)
        yield node("InstanceNormalization", [x, *per_channel])
        yield node("LayerNormalization", [x, x[3:], x[3:]])
        yield node("LRN", [x], size=5)
        yield node("RMSNormalization", [x, x[3:]], opset=23)

    def windows(self) -> Iterator[Case]:
        x, node = self.x, self.node
        _, channels, height, width = x
        halving: dict[str, Any] = {"kernel_shape": [2, 2], "strides": [2, 2]}
        yield from (node(name, [x], **halving) for name in ("AveragePool", "LpPool", "MaxPool"))
        yield node("MaxUnpool", [x, 4 * np.arange(np.prod(x)).reshape(x)], fed=2, **halving)
        yield node("Resize", [x, None, reals(1, 1, 2, 2)], mode="linear")
        yield node("Upsample", [x, reals(1, 1, 2, 2)], opset=9)
        yield node("GridSample", [x, self.uniform(-1, 1, 1, height, width, 2)], fed=2)
        boxes = self.boxes(channels)
        pooled: dict[str, Any] = {"output_height": 7, "output_width": 7, "sampling_ratio": 2}
        yield node("RoiAlign", [x, boxes, np.zeros(channels, np.int64)], fed=3, **pooled)
        yield node("MaxRoiPool", [x, np.pad(boxes, [(0, 0), (1, 0)])], fed=2, pooled_shape=[7, 7])
        many = self.boxes(height * width // 4)[None]
        limits = [ints(channels), reals(0.5)]
        suppression = node("NonMaxSuppression", [many, (1, 1, many.shape[1]), *limits], fed=2)
        yield replace(suppression, sized_by_run=True)

    def products(self) -> Iterator[Case]:
        x, node = self.x, self.node
        _, channels, height, width = x
        yield node("Conv", [x, (channels, channels, 3, 3), x[1:2]], pads=[1] * 4)
        yield node("ConvTranspose", [x, (channels, channels, 2, 2)], strides=[2, 2])
        yield node("Gemm", [(channels * height, width), (width, width), (width,)], transB=1)
        yield node("MatMul", [x, (1, channels, width, height)], fed=2)
        yield node("Attention", [x, x, x], fed=3, opset=23)
        yield node("DFT", [(channels * height, width, 1)])
        for name, gates in {"RNN": 1, "GRU": 3, "LSTM": 4}.items():
            weights = [(1, gates * width, width)] * 2
            yield node(name, [(height, channels, width), *weights], hidden_size=width)

    def quantized(self) -> Iterator[Case]:
        x, node = self.x, self.node
        _, channels, _, width = x
        codes = self.integers(0, 256, np.uint8)
        # ONNX Runtime's sums saturate on AVX2 with larger weights.
        filters = self.integers(-64, 64, np.int8, channels, channels, 3, 3)
        matrix = self.integers(-64, 64, np.int8, width, width)
        scale, zero = np.array(0.02, np.float32), np.array(128, np.uint8)
        signed: list[Operand] = [scale, np.array(0, np.int8), np.array(0.5, np.float32), zero]
        yield node("DequantizeLinear", [codes, scale, zero])
        yield node("ConvInteger", [codes, filters, zero], pads=[1] * 4)
        yield node("MatMulInteger", [codes, matrix, zero])
        for case in [
            node("DynamicQuantizeLinear", [x], outputs=3),
            node("QuantizeLinear", [x, scale, zero]),
            node("QLinearConv", [codes, scale, zero, filters, *signed], pads=[1] * 4),
            node("QLinearMatMul", [codes, scale, zero, matrix, *signed]),
        ]:
            yield replace(case, error=largest_difference, tolerance=1)

    def cases(self) -> Iterator[Case]:
        yield from self.elementwise()
        yield from self.rearrangements()
        yield from self.indexing()
        yield from self.reductions()
        yield from self.windows()
        yield from self.products()
        yield from self.quantized()


def largest_difference(found: Any, expected: Any) -> float:
    pairs = zip(found, expected, strict=True)
    return max(float(np.abs(a.astype(np.float64) - b).max()) for a, b in pairs)


def cases() -> Iterator[Case]:
    """Constant, ConstantOfShape, If and Range have none, since a plan normally folds them."""
    yield from Nodes("small", (1, 8, 10, 14)).cases()
    yield from Nodes("large", (1, 48, 90, 122)).cases()
