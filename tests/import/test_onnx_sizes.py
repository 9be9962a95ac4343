"""ONNX models whose sizes follow from the data or from the caller."""

import numpy as np
from command import CommandTest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_files import node, onnx_file, port


def branch(*nodes):
    return helper.make_graph(nodes, "branch", [], [port(nodes[-1].output[0])])


class OnnxSizesTest(CommandTest):
    def check(self, model, *feeds, targets=("cpu", "opencl")):
        for feed in feeds:
            expected = ReferenceEvaluator(model).run(None, feed)
            for target in targets:
                found = self.run_model(model, feed, "--target", target)
                for ours, theirs in zip(found, expected, strict=True):
                    self.assertEqual((ours.dtype, ours.shape), (theirs.dtype, theirs.shape))
                    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)

    def test_nodes_read_the_positions_of_non_zero(self):
        nodes = [
            node("NonZero", ["x"], ["columns"]),
            node("Transpose", ["columns"], ["rows"]),
            node("GatherND", ["x", "rows"], ["kept"]),
            node("Relu", ["kept"], ["y"]),
        ]
        outputs = [port("y", ["n"]), port("columns", [2, "n"], TensorProto.INT64)]
        model = onnx_file(nodes, [port("x", [2, 3])], outputs)
        self.check(model, {"x": np.float32([[0, -0.0, 2], [-1, np.nan, 0]])})
        self.check(model, {"x": np.zeros((2, 3), np.float32)})

    def test_repeated_positions_and_constants_are_found_once(self):
        def constant(name, value):
            return node("Constant", [], [name], value=numpy_helper.from_array(value))

        nodes = [constant("a", np.float32([2])), constant("b", np.float32([2]))]
        nodes += [constant("c", np.float32([3])), constant("d", np.float32([[2]]))]
        for name, mask, order in ("axf", "bxf", "czf", "dxk"):
            nodes += [
                node("NonZero", [mask], [f"{name}0"]),
                node(
                    "Transpose", [f"{name}0"], [f"{name}1"], perm=[1, 0] if order == "f" else [0, 1]
                ),
                node("Cast", [f"{name}1"], [f"{name}2"], to=TensorProto.FLOAT),
                node("Mul", [f"{name}2", name], [f"{name}3"]),
            ]
        outputs = [port(f"{name}3") for name in "abcd"] + [port("b1", None, TensorProto.INT64)]
        model = onnx_file(nodes, [port("x", [4]), port("z", [4])], outputs)
        feed = {"x": np.float32([0, 1, 0, 1]), "z": np.float32([1, 1, 1, 0])}
        self.check(model, feed, targets=["cpu"])
        plan = self.output_of("inspect", model, feed, "--json")
        self.assertEqual(plan.count('"operators": "non_zero"'), 2)

    def test_nodes_that_differ_in_one_attribute_stay_apart_behind_a_split(self):
        nodes = [node("NonZero", ["x"], ["at"]), node("Cast", ["at"], ["y"], to=TensorProto.FLOAT)]
        nodes += [node("Neg", ["y"], ["z"])]
        variants = [("LeakyRelu", {"alpha": alpha}) for alpha in (0.5, 0.25)]
        variants += [("Softmax", {"axis": axis}) for axis in (0, 1)]
        variants += [("Transpose", {"perm": order}) for order in ([0, 1], [1, 0])]
        names = []
        for operator, attributes in variants:
            for source in "yz":
                names.append(f"result{len(names)}")
                nodes.append(node(operator, [source], names[-1:], **attributes))
        model = onnx_file(nodes, [port("x", [2, 3])], [port(name) for name in names])
        self.check(model, {"x": np.float32([[0, 1, 1], [1, 0, 1]])}, targets=["cpu"])

    def test_a_node_that_fits_only_the_real_size(self):
        nodes = [
            node("NonZero", ["x"], ["found"]),
            node("Reshape", ["found", "pair"], ["two"], "exactly two"),
            node("Neg", ["two"], ["y"]),
        ]
        model = onnx_file(nodes, [port("x", [5])], [port("y", [2], TensorProto.INT64)], pair=[2])
        self.check(model, {"x": np.float32([0, 1, 0, 1, 0])})
        self.assertIn('"exactly two"', self.error_of("run", model, {"x": np.ones(5, np.float32)}))

    def test_parameters_that_a_run_computes(self):
        nodes = [
            node("ArgMax", ["x"], ["k"]),
            node("TopK", ["x", "k"], ["best", "places"]),
            node("Concat", ["one", "one", "k"], ["shape"], axis=0),
            node("Reshape", ["best", "shape"], ["row"]),
            node("Conv", ["row", "w"], ["y"]),
        ]
        outputs = [port("y"), port("places", ["k"], TensorProto.INT64)]
        model = onnx_file(nodes, [port("x", [6])], outputs, one=[1], w=self.floats(2, 1, 2))
        self.check(model, {"x": np.float32([1, 2, 3, 9, 4, 5])}, {"x": np.float32(range(6))})

    def test_a_condition_that_a_run_computes(self):
        def model_with(operator):
            then = branch(node("Concat", ["x", "x"], ["twice"], axis=0))
            nodes = [
                node("ReduceSum", ["x"], ["sum"], keepdims=0),
                node("Less", ["sum", "zero"], ["negative"]),
                node(
                    "If",
                    ["negative"],
                    ["y"],
                    then_branch=then,
                    else_branch=branch(node(operator, ["x"], ["other"])),
                ),
            ]
            return onnx_file(nodes, [port("x", [2])], [port("y")], zero=np.float32(0))

        self.check(model_with("Neg"), {"x": np.float32([1, 2])}, {"x": np.float32([1, -2])})
        self.assertIn("has a Fancy", self.error_of("inspect", model_with("Fancy")))

    def test_nodes_read_the_boxes_that_survive(self):
        def model_with(**attributes):
            nodes = [
                node("NonMaxSuppression", ["boxes", "scores", "most", "overlap"], ["kept"]),
                node("Gather", ["kept", "two"], ["indices"], axis=1),
                node("Gather", ["boxes", "indices"], ["y"], "pick", axis=1, **attributes),
            ]
            inputs = [port("boxes", [1, 3, 4]), port("scores", [1, 1, 3])]
            return onnx_file(nodes, inputs, [port("y")], most=[9], overlap=np.float32([0.5]), two=2)

        boxes = np.float32([[[0, 0, 1, 1], [0, 0, 1, 1.1], [5, 5, 6, 6]]])
        feed = {"boxes": boxes, "scores": np.float32([[[0.1, 0.9, 0.5]]])}
        self.check(model_with(), feed)
        plan = self.output_of("inspect", model_with(), feed)
        self.assertRegex(plan, r"(?s)split.*pick.*f32\[1, 2, 4\]")
        self.assertIn('"flavour" is not understood', self.error_of("bench", model_with(flavour=1)))

    def test_a_batch_of_one_in_a_reshape_takes_any_batch(self):
        nodes = [
            node("Reshape", ["x", "row"], ["flat"]),
            node("Concat", ["token", "flat"], ["joined"], axis=1),
            node("Softmax", ["joined"], ["y"]),
        ]
        model = onnx_file(
            nodes, [port("x", [1, 2, 3])], [port("y")], row=[1, -1], token=self.floats(1, 1)
        )
        x = self.floats(3, 2, 3)
        items = [ReferenceEvaluator(model).run(None, {"x": item[None]})[0] for item in x]
        for target in ("cpu", "opencl"):
            (y,) = self.run_model(model, {"x": x}, "--shape", "x=3x2x3", "--target", target)
            self.assert_close(y, np.concatenate(items))

    def test_an_input_of_unknown_rank_takes_the_callers(self):
        model = onnx_file([node("Relu", ["x"], ["y"])], [port("x")], [port("y")])
        self.check(model, {"x": self.floats(2, 3)}, {"x": self.floats()}, targets=["cpu"])
        self.assertIn("f32[4, 5]", self.output_of("inspect", model, {}, "--shape", "x=4x5"))
        self.assertIn('how many axes input "x" has', self.error_of("inspect", model))

    def test_a_batch_stays_apart_beside_an_open_input(self):
        nodes = [
            node("ReduceMax", ["x"], ["top"]),
            node("ReduceSum", ["w"], ["total"]),
            node("Sum", ["x", "top", "total"], ["y"]),
        ]
        model = onnx_file(nodes, [port("x", [1, 2]), port("w", [1, "n"])], [port("y")])
        x, w = self.floats(3, 2), self.floats(1, 5)
        (y,) = self.run_model(model, {"x": x, "w": w})
        self.assert_close(y, x + x.max(1, keepdims=True) + w.sum())
