"""Small files that ask for too much, and files that are no models."""

import numpy as np
from command import CommandTest
from onnx import TensorProto, helper
from onnx_files import node, onnx_file, port, x_to_y
from tflite_files import one_operator

GIBI = 1 << 30


def filled(name):
    return node("ConstantOfShape", [f"{name}_shape"], [name])


class LimitsTest(CommandTest):
    def refusal(self, model, *options):
        return self.error_of("inspect", model, {}, "--target", "cpu", *options)

    def test_the_options_set_each_limit(self):
        inner = node("Relu", ["x"], ["y"])
        for _ in range(3):
            branch = helper.make_graph([inner], "branch", [], [port("y")])
            inner = node("If", ["yes"], ["y"], then_branch=branch, else_branch=branch)
        model = x_to_y([inner], [1024], yes=True)
        for name, low, high in (
            ("nodes", "3", "99"),
            ("nesting", "3", "4"),
            ("memory", "1KiB", "1MB"),
        ):
            self.assertIn(f"--max-{name}", self.refusal(model, f"--max-{name}", low))
            self.output_of("inspect", model, {}, "--target", "cpu", f"--max-{name}", high)

    def test_constants_that_would_be_vast(self):
        square = {"a_shape": [1, 1, 4096, 4096], "b_shape": [1, 1, 2048, 2048]}
        cases = [
            ([filled("a"), node("Neg", ["a"], ["y"])], {"a_shape": [GIBI, 8]}),
            ([filled("a"), node("Identity", ["a"], ["y"])], {"a_shape": [0, GIBI, 8]}),
            ([filled("a"), filled("b"), node("Conv", ["a", "b"], ["y"])], square),
            ([node("Range", ["a", "b", "a"], ["y"])], {"a": 1, "b": GIBI}),
            ([node("Tile", ["x", "a"], ["y"])], {"a": [GIBI * 8]}),
        ]
        for nodes, constants in cases:
            with self.subTest(nodes[-1].op_type):
                self.assertIn("--max-memory", self.refusal(x_to_y(nodes, [1], **constants)))

    def test_sizes_that_would_overflow(self):
        most, image = 2**63 - 1, [port("x", [1, 1, 2, 2])]
        weights = {"w": np.ones((1, 1, 1, 1), np.float32)}
        cases = [
            (node("Pad", ["x", "a"], ["y"]), {"a": [most] * 8}),
            (node("Tile", ["x", "a"], ["y"]), {"a": [most] * 4}),
            (node("Resize", ["x", "", "a"], ["y"]), {"a": np.float32([1, 1, 1e30, 1e30])}),
            (node("MaxPool", ["x"], ["y"], kernel_shape=[most, 1]), {}),
            (node("ConvTranspose", ["x", "w"], ["y"], output_shape=[most, most]), weights),
            (node("Range", ["a", "b", "a"], ["y"]), {"a": 1, "b": most}),
        ]
        for case, constants in cases:
            with self.subTest(case.op_type):
                model = onnx_file([case], image, [port("y")], **constants)
                self.assertIn(f"({case.op_type})", self.refusal(model))

    def test_very_many_outputs(self):
        outputs = [port(str(index), kind=TensorProto.UNDEFINED) for index in range(20000)]
        self.assertIn("too long", self.refusal(onnx_file([], [], outputs)))

    def test_other_files_are_named_for_what_they_are(self):
        files = {
            "Git LFS": b"version https://git-lfs.github.com/spec/v1",
            "web page": b"\n<!DOCTYPE html>",
            "PyTorch checkpoint": b"PK\3\4" + bytes(20),
            "safetensors file, not a model": b"\2" + bytes(7) + b"{}",
            "empty": b"",
        }
        for name, file in files.items():
            self.assertIn(name, self.refusal(file))

    def test_a_download_that_is_cut_off(self):
        weights = self.floats(4, 4)
        onnx = x_to_y([node("MatMul", ["x", "w"], ["y"])], [1, 4], w=weights)
        tflite = one_operator("ADD", weights, weights).file()
        for file in onnx, tflite:
            for size in 1, 2, 7, 9, len(file) // 2, len(file) - 40:
                self.assertIn("cut off", self.refusal(file[:size]), size)
