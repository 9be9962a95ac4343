"""The stored format, as docs/saving.md gives it, and `weft quantize`.

The files of `PinnedFormatTest` stand for those that users have saved: never adapt them to the code.
"""

import json
import re

import numpy as np
import onnx
from command import ROOT, CommandTest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_files import node, onnx_model, port


def own(kind, inputs, outputs, attributes):
    step = node(kind, inputs, outputs, outputs[0], domain="ai.weft")
    step.attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())
    return step


def noted(item, **notes):
    helper.set_metadata_props(item, {f"weft.{key}": value for key, value in notes.items()})
    return item


class PinnedFormatTest(CommandTest):
    def version_1(self, version=1, mode="SYMMETRIC"):
        chain = {"inputs": 1, "steps": 2, "steps.0.op": "CONSTANT", "steps.0.alpha": 3.0}
        chain |= {"steps.1.op": "SUB", "steps.1.x": 1, "steps.1.y": 0}
        fill = numpy_helper.from_array(np.array(0.75))
        nodes = [
            own("Pad", ["in"], ["padded"], {"before": [1], "value": fill}),
            node("DequantizeLinear", ["padded", "scale", "zero"], ["reals"], "reals"),
            own("Pad", ["reals"], ["mirror"], {"before": [0], "after": [2], "mode": mode}),
            own("Elementwise", ["mirror"], ["less"], chain),
            own("Pool", ["less"], ["y"], {"kind": "MAX", "options.window": [2]}),
            node("QuantizeLinear", ["y", "scale", "zero"], ["codes"], "codes"),
            own("Crop", ["codes"], ["box"], {"start": [-1], "size": [2], "fill": fill}),
            node("Cast", ["y"], ["mask"], "mask", to=TensorProto.BOOL),
            own("NonZero", ["mask"], ["places", "count"], {}),
        ]
        noted(nodes[3], name="three%20less%25", on="REFERENCE", target="OPENCL", precision="F32")
        noted(nodes[4], layer="Mine", target="CPU", convolution="GEMM")
        noted(nodes[5], labels="1")
        x = port("in", ["n", 1, 2], TensorProto.INT8)
        noted(x, name="x", examples="3 1 2", scales="0.25", zero_points="-2", axis="0")
        outputs = [
            port("y", [None] * 3),
            port("box", [None] * 3, TensorProto.INT8),
            noted(port("places", [None] * 2, TensorProto.INT32), count="count"),
            port("count", [], TensorProto.INT32),
        ]
        constants = {"scale": np.float32(0.25), "zero": np.int8(-2)}
        model = onnx_model(nodes, [x], outputs, constants, [("", 21), ("ai.weft", version)])
        return noted(model, rigid="1").SerializeToString()

    def test_version_1_opens(self):
        x = np.array([[[10, 10]]], np.int8)
        y, box, places = self.run_model(self.version_1(), {"x": x}, "--target", "cpu")
        np.testing.assert_array_equal(y, [[[2.25, 0, 2.25, 2.25, 2.25]]])
        np.testing.assert_array_equal(box, [[[1, 7]]])
        np.testing.assert_array_equal(places[:, 2], [0, 2, 3, 4])

        listing = self.output_of("inspect", self.version_1(), {}, "--json", "--place", "Mine=cpu")
        steps = {step["nodes"][0]: step for step in json.loads(listing)["steps"] if step["nodes"]}
        self.assertEqual(steps["three less%"]["target"], "reference")
        self.assertIn("[3, 1, 5]", steps["y"]["output"])
        self.assertIn("made for", self.error_of("inspect", self.version_1(), {}, "--shape=x=1x1x3"))

    def test_what_this_release_does_not_know_is_refused(self):
        self.assertIn("version 999 of Weft's", self.error_of("inspect", self.version_1(999)))
        self.assertIn('mode is "MIRROR"', self.error_of("inspect", self.version_1(mode="MIRROR")))

    def test_every_stored_name_is_documented(self):
        """So a renamed field or enumerator, which old files would still have, shows up here."""
        folder = ROOT / "graph/import/onnx/saved"
        source = (folder / "field_lists.hpp").read_text() + (folder / "choices.hpp").read_text()
        manual = (ROOT / "docs/saving.md").read_text()
        lists = re.findall(r"^(?:  X|WEFT_FIELDS|WEFT_CHOICES)\(([\w:]+),([^)]*)\)", source, re.M)
        self.assertGreater(len(lists), 70)
        for name, words in lists:
            self.assertIn(
                f"| `{name}` | {', '.join(re.findall(r'[A-Za-z0-9_]+', words))} |", manual
            )


class QuantizeCommandTest(CommandTest):
    def network(self, opset=17):
        """Its batch is open, and its flattening follows the shape."""
        nodes = [
            node("Conv", ["x", "w"], ["c"], "stem", pads=[1, 1, 1, 1]),
            node("BatchNormalization", ["c", "s", "s", "s", "s"], ["b"], "norm"),
            node("Relu", ["b"], ["r"], 'act "1"'),
            node("MaxPool", ["r"], ["p"], kernel_shape=[2, 2], strides=[2, 2]),
            node("Shape", ["p"], ["shape"]),
            node("Gather", ["shape", "first"], ["batch"]),
            node("Concat", ["batch", "rest"], ["rows"], axis=0),
            node("Reshape", ["p", "rows"], ["flat"]),
            node("Gemm", ["flat", "m", "bias"], ["y"], "fc"),
        ]
        constants = {"w": self.floats(8, 3, 3, 3), "s": np.abs(self.floats(8)) + 0.5, "first": [0]}
        constants |= {"rest": [-1], "m": self.floats(72, 5), "bias": self.floats(5)}
        ports = [port("x", ["n", 3, 6, 6])], [port("y", ["n", 5])]
        return onnx_model(nodes, *ports, constants, [("", opset)]).SerializeToString()

    def samples(self, name="samples", shape=(1, 3, 6, 6), count=16):
        (self.folder / name).mkdir()
        (self.folder / name / "labels.txt").write_text("not a sample")
        for index in range(count):
            np.save(self.folder / name / f"{index}.npy", self.floats(*shape))
        return self.folder / name

    def quantize(self, model, *options):
        return self.call("quantize", model, {}, "--output", self.folder / "q.onnx", *options)

    def saved(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        onnx.checker.check_model(self.folder / "q.onnx", full_check=True)
        return onnx.load(self.folder / "q.onnx")

    def assert_near(self, found, expected):
        self.assertLess(np.linalg.norm(found - expected), 0.03 * np.linalg.norm(expected))

    def test_the_file_is_standard_and_its_batch_stays_open(self):
        model, x = self.network(21), self.floats(3, 3, 6, 6)
        result = self.quantize(model, "--samples", self.samples(), "--json")
        saved = self.saved(result)
        self.assertEqual(({step.domain for step in saved.graph.node}, result.stderr), ({""}, ""))
        large = [t for t in saved.graph.initializer if np.prod(t.dims) > 100]
        self.assertEqual([tensor.data_type for tensor in large], [TensorProto.INT8] * 2)

        (found,) = self.run_model(saved.SerializeToString(), {"x": x})
        self.assert_near(found, ReferenceEvaluator(model).run(None, {"x": x})[0])
        self.assert_near(found, ReferenceEvaluator(saved).run(None, {"x": x})[0])
        report = json.loads(result.stdout)
        layers = {layer["name"]: layer for layer in report["layers"]}
        self.assertEqual(list(layers), ["x", "stem", 'act "1"', "fc"])
        self.assertEqual(layers['act "1"']["zero_point"], -128)
        self.assertTrue(0 < report["outputs"][0]["total_error"] < 0.03)

    def test_an_old_opset_gets_fixed_shapes_and_nodes_can_stay_float(self):
        result = self.quantize(self.network(10), "--samples", self.samples(), "--keep-float=Gemm")
        shape = self.saved(result).graph.input[0].type.tensor_type.shape
        self.assertEqual([axis.dim_value for axis in shape.dim], [1, 3, 6, 6])
        self.assertIn("open dimensions are fixed", result.stderr)
        self.assertRegex(result.stdout, r"stem +conv +i8(.*\n)+fc +linear +f32")

    def test_nodes_of_opset_11_are_brought_to_13(self):
        nodes = [
            node("MatMul", ["x", "m"], ["p"]),
            node("Unsqueeze", ["p"], ["u"], axes=[1]),
            node("Split", ["u"], ["a", "b"], axis=2, split=[1, 3]),
            node("ReduceSum", ["a"], ["s"], axes=[2]),
            node("Mul", ["b", "s"], ["t"]),
            node("Squeeze", ["t"], ["rows"], axes=[1]),
            node("Softmax", ["rows"], ["y"]),
        ]
        m, x = self.floats(4, 4) / 4, self.floats(5, 4) / 2
        model = onnx_model(
            nodes, [port("x", ["n", 4])], [port("y", ["n", 3])], {"m": m}, [("", 11)]
        )
        samples = self.samples(shape=(9, 4))
        saved = self.saved(self.quantize(model.SerializeToString(), "--samples", samples))
        (found,) = self.run_model(saved.SerializeToString(), {"x": x})
        weights = np.exp((x @ m)[:, :1] * (x @ m)[:, 1:])
        self.assert_near(found, weights / weights.sum(1, keepdims=True))

    def test_open_sides_stay_open_beside_a_batch_of_1(self):
        nodes = [node("Conv", ["x", "w"], ["c"]), node("Softmax", ["c"], ["y"], axis=1)]
        ports = [port("x", [1, 3, "h", "w"])], [port("y", [1, 2, "h", "w"])]
        model = onnx_model(nodes, *ports, {"w": self.floats(2, 3, 1, 1)}).SerializeToString()
        saved = self.saved(self.quantize(model, "--samples", self.samples())).SerializeToString()
        inputs = {"x": self.floats(2, 3, 5, 9) / 2}
        self.assert_near(self.run_model(saved, inputs)[0], self.run_model(model, inputs)[0])

    def test_a_node_of_another_domain_keeps_it(self):
        nodes = [
            node("MatMul", ["x", "m"], ["p"]),
            node("QuantizeLinear", ["p", "scale", "zero"], ["y"], domain="com.microsoft"),
        ]
        constants = {"m": self.floats(4, 4), "scale": np.float32(0.1), "zero": np.int8(0)}
        ports = [port("x", ["n", 4])], [port("y", ["n", 4], TensorProto.INT8)]
        model = onnx_model(nodes, *ports, constants, [("", 21), ("com.microsoft", 1)])
        result = self.quantize(model.SerializeToString(), "--samples", self.samples(shape=(2, 4)))
        last = self.saved(result).graph.node[-1]
        self.assertEqual((last.domain, last.op_type), ("com.microsoft", "QuantizeLinear"))

    def detector(self, opset):
        """Its plan splits at NonZero, at an If, and behind suppression inside and outside that."""

        def with_axes(kind, source, result, axes):
            if opset < 13:
                return node(kind, [source], [result], axes=[axes])
            return node(kind, [source, f"at{axes}"], [result])

        def branch(*steps):
            outputs = [port(steps[-1].output[0], ["k", 1], TensorProto.INT64)]
            return helper.make_graph(steps, "branch", [], outputs)

        suppress = ["NonMaxSuppression", ["some boxes", "some scores", "most", "half"]]
        # Both branches, and the first node, give the same name.
        some = branch(
            node(*suppress, ["rows"]),
            node("Gather", ["rows", "two"], ["column"], axis=1),
            with_axes("Unsqueeze", "column", "head", 1),
        )
        none = branch(node("Identity", ["places"], ["head"]))
        nodes = [
            node("MatMul", ["x", "m"], ["scores"], "head"),
            node("Greater", ["scores", "half"], ["good"]),
            node("NonZero", ["good"], ["found"]),
            node("Gather", ["found", "one"], ["indices"]),
            with_axes("Unsqueeze", "indices", "places", 1),
            node("Gather", ["boxes", "indices"], ["some boxes"], axis=1),
            node("Gather", ["scores", "indices"], ["chosen"], axis=1),
            with_axes("Unsqueeze", "chosen", "some scores", 0),
            node("Size", ["indices"], ["size"]),
            node("Cast", ["size"], ["any"], to=TensorProto.BOOL),
            node("If", ["any"], ["kept"], then_branch=some, else_branch=none),
            node(*suppress, ["last"]),
            with_axes("Unsqueeze", "scores", "all scores", 0),
            node("NonMaxSuppression", ["boxes", "all scores", "most", "half", "half"], ["early"]),
            node("Neg", ["early"], ["negated"]),
        ]
        boxes = np.float32([[[0, 0, 1, 1], [0, 0, 1, 1.1], [2, 2, 3, 3], [4, 4, 5, 5]]])
        constants = {"m": np.eye(4, dtype=np.float32), "boxes": boxes, "half": np.float32(0.5)}
        constants |= {"one": 1, "two": 2, "most": [9], "at0": [0], "at1": [1]}
        widths = {"kept": 1, "last": 3, "negated": 3}
        outputs = [port(name, [None, n], TensorProto.INT64) for name, n in widths.items()]
        model = onnx_model(nodes, [port("x", [1, 4])], outputs, constants, [("", opset)])
        return model.SerializeToString()

    def test_what_lies_behind_a_split_is_carried_over(self):
        samples = self.samples(shape=(1, 4))
        for opset in (11, 17):
            model = self.detector(opset)
            saved = self.saved(self.quantize(model, "--samples", samples))
            self.assertEqual({step.domain for step in saved.graph.node}, {""})
            self.assertIn("DequantizeLinear", {step.op_type for step in saved.graph.node})
            for scores, kept in ([0.8, 1, 0, 0.7], [[1], [2]]), ([0, 0, 0, 0], []):
                inputs = {"x": np.float32([scores])}
                found = self.run_model(saved.SerializeToString(), inputs)
                self.assertEqual(found[0].tolist(), kept)
                np.testing.assert_equal(found, self.run_model(model, inputs))

    def test_several_inputs_pair_up_by_name(self):
        nodes = [node("Add", ["a", "b"], ["s"]), node("MatMul", ["s", "m"], ["y"])]
        ports = [port("a", [2, 4]), port("b", [4])], [port("y", [2, 3])]
        model = onnx_model(nodes, *ports, {"m": self.floats(4, 3)}).SerializeToString()
        a, b = f"--samples=a={self.samples('a', (2, 4))}", f"--samples=b={self.samples('b', (4,))}"
        self.assertEqual(
            [x.name for x in self.saved(self.quantize(model, b, a)).graph.input], ["a", "b"]
        )
        self.assertIn('input "b" has no samples', self.quantize(model, a).stderr)
        (self.folder / "b/7.npy").unlink()
        self.assertIn("a/7.npy has no file of that name", self.quantize(model, a, b).stderr)

    def test_samples_may_lie_in_subfolders_but_not_in_hidden_ones(self):
        (self.folder / "all/.cache").mkdir(parents=True)
        (self.folder / "all/.cache/0.npy").write_text("cut")
        (self.folder / "all/._0.npy").write_text("cut")
        self.samples("all/cats.png", count=1)
        dogs = self.samples("all/dogs", count=0)
        with open(dogs / "0.NPY", "wb") as file:
            np.save(file, np.full((1, 3, 6, 6), 255, np.float32))
        options = "--samples", f"{self.folder}/all/", "--json", "--calibration=min-max"
        result = self.quantize(self.network(), *options)
        self.saved(result)
        self.assertTrue(1 < json.loads(result.stdout)["layers"][0]["scale"] < 1.02)

    def test_the_model_is_not_replaced_by_its_own_codes(self):
        (self.folder / "q.onnx").symlink_to("model")
        result = self.quantize(self.network(), "--samples", self.samples())
        self.assertIn("it is the model itself", result.stderr)

    def test_a_failure_names_its_cause_and_keeps_the_old_file(self):
        (self.folder / "q.onnx").write_text("old")
        folder, model = self.samples(count=0), self.network()

        def assert_fails(pattern, *options):
            result = self.quantize(model, "--samples", folder, *options)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertRegex(result.stderr, pattern)

        assert_fails("has no samples")
        np.save(folder / "a.npy", self.floats(1, 3, 6, 6))
        assert_fails('no node or operator "stme"', "--keep-float", "stme")
        np.save(folder / "b.npy", self.floats(1, 3, 6, 7))
        assert_fails(r"b\.npy.*\[1, 3, 6, 7\]")
        np.save(folder / "b.npy", np.full((1, 3, 6, 6), np.nan, np.float32))
        assert_fails(r"b\.npy.*NaN")
        (folder / "b.npy").write_text("cut")
        assert_fails(r"b\.npy")
        self.assertEqual((self.folder / "q.onnx").read_text(), "old")
        self.assertEqual({p.name for p in self.folder.iterdir()}, {"model", "q.onnx", "samples"})
