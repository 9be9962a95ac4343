"""Kinds of model that the fuzzers have found. As seeds, CI also runs them under sanitizers."""

import numpy as np
from command import CommandTest
from onnx import helper
from onnx_files import node, onnx_file, port, port_like


class FindingsTest(CommandTest):
    def test_a_product_of_nothing_is_zero(self):
        for name, kind in ("MatMul", np.float32), ("MatMulInteger", np.int8):
            arrays = {"a": np.zeros((2, 3, 0), kind), "b": np.zeros((2, 0, 4), kind)}
            for fed in arrays, {}:
                with self.subTest(name, fed=bool(fed)):
                    inputs = [port_like(*pair) for pair in fed.items()]
                    constants = {} if fed else arrays
                    model = onnx_file(
                        [node(name, ["a", "b"], ["y"])], inputs, [port("y")], **constants
                    )
                    (y,) = self.run_model(model, fed, "--target", "cpu")
                    np.testing.assert_array_equal(y, np.zeros((2, 3, 4)))

    def test_a_subgraph_on_a_node_that_has_none(self):
        branch = helper.make_graph([node("Neg", ["x"], ["z"])], "branch", [], [port("z")])
        model = onnx_file(
            [node("Resize", ["x"], ["y"], a=branch, b=branch)], [port("x", [2])], [port("y")]
        )
        self.assertIn("(Resize)", self.error_of("run", model, {"x": self.floats(2)}))
