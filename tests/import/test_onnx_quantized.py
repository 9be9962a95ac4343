"""The QLinear operators with constant scales, against the float operators that they stand for."""

import json

import numpy as np
import onnx
from command import CommandTest
from onnx.reference import ReferenceEvaluator
from onnx_files import node, onnx_model, port_like

F32 = np.float32
X, Y = [F32(0.02), np.uint8(120)], [F32(0.05), np.uint8(100)]


def model_of(operator, operands, **attributes):
    """The first array of several axes is the input "x"; the other operands are constants."""
    x = next(operand for operand in operands if np.ndim(operand) > 1)
    names = ["x" if o is x else "" if o is None else f"c{i}" for i, o in enumerate(operands)]
    constants = {n: o for n, o in zip(names, operands, strict=True) if n.startswith("c")}
    domain = "" if onnx.defs.has(operator) else "com.microsoft"
    step = node(operator, names, ["y"], domain=domain, **attributes)
    ports = [port_like("x", x)], [onnx.ValueInfoProto(name="y")]
    return onnx_model([step], *ports, constants), {"x": x}


def in_floats(operator, *operands, **attributes):
    model, inputs = model_of(operator, operands, **attributes)
    return ReferenceEvaluator(model).run(None, inputs)[0]


def reals(codes, scale, zero_point):
    return (codes.astype(F32) - zero_point) * scale


class QuantizedOperatorsTest(CommandTest):
    def check(self, expected, operator, operands, **attributes):
        """The result has the scale and zero point `Y`, and no step of the plan gives floats."""
        with self.subTest(operator, **attributes):
            model, inputs = model_of(operator, operands, **attributes)
            file = model.SerializeToString()
            found = self.run_model(file, inputs, "--target", "cpu")[0]
            wanted = (np.rint(expected / Y[0]) + Y[1]).clip(0, 255)
            self.assertEqual((found.dtype, found.shape), (np.uint8, wanted.shape))
            self.assertLessEqual(np.abs(found - wanted).max(), 1)
            plan = json.loads(self.output_of("inspect", file, None, "--target", "cpu", "--json"))
            self.assertEqual([s for s in plan["steps"] if s["output"].startswith("f")], [])

    def codes(self, *shape):
        return self.random.integers(0, 256, shape, np.uint8)

    def test_products(self):
        scales, zeros = F32([0.002, 0.003, 0.004]), np.int8([0, 5, -7])
        weights = self.codes(3, 4).view(np.int8)
        w = reals(weights, scales[:, None], zeros[:, None])
        bias = np.int32([9000, -4000, 70])
        b = bias * X[0] * scales
        image, rows = self.codes(1, 4, 5, 6), self.codes(5, 4)

        expected = np.einsum("nchw,mc->nmhw", reals(image, *X), w) + b[:, None, None]
        filters = weights.reshape(3, 4, 1, 1)
        self.check(expected, "QLinearConv", [image, *X, filters, scales, zeros, *Y, bias])
        sums = reals(rows, *X) @ w.T
        self.check(sums, "QLinearMatMul", [rows, *X, weights.T, scales, zeros, *Y])
        self.check(sums + b, "QGemm", [rows, *X, weights, scales, zeros, bias, *Y], transB=1)
        self.check(sums, "QGemm", [rows, *X, weights.T, scales, zeros, None, *Y])

    def test_onnx_runtimes_own_operators(self):
        codes, others, other = self.codes(1, 4, 5, 6), self.codes(1, 1, 5, 6), [F32(0.01), None]
        x, y = reals(codes, *X), reals(others, other[0], 0)
        for operator in ["Add", "Mul"]:
            operands = [codes, *X, others, *other, *Y]
            self.check(in_floats(operator, x, y), f"QLinear{operator}", operands)
        for operator, attributes in [
            ("Sigmoid", {}),
            ("LeakyRelu", {"alpha": 0.3}),
            ("Softmax", {"axis": 1}),
            ("GlobalAveragePool", {}),
            ("AveragePool", {"kernel_shape": [3, 2], "pads": [1, 0, 1, 1]}),
        ]:
            expected = in_floats(operator, x, **attributes)
            self.check(expected, f"QLinear{operator}", [codes, *X, *Y], **attributes)
        means = x.mean((1, 2), keepdims=True)
        self.check(means, "QLinearGlobalAveragePool", [codes, *X, *Y], channels_last=1)
        operands = [*Y, codes, *X, others, *other]
        self.check(np.concatenate([x, y], 1), "QLinearConcat", operands, axis=1)
