"""The command's contract, on small ONNX models."""

import json
import os
import pty
import select
import subprocess

import numpy as np
from command import WEFT, CommandTest
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator
from onnx_files import node, onnx_file, port, x_to_y


class OnnxCommandTest(CommandTest):
    def network(self):
        nodes = [
            node("Conv", ["x", "w"], ["c"], "stem", pads=[1, 0, 0, 1], strides=[2, 2]),
            node("Relu", ["c"], ["r"], 'act "1"'),
            node("Shape", ["r"], ["batch"], end=1),
            node("Concat", ["batch", "rest"], ["shape"], axis=0),
            node("Reshape", ["r", "shape"], ["flat"]),
            node("Softmax", ["flat"], ["y"], "scores"),
        ]
        return x_to_y(nodes, ["n", 3, "h", 6], w=self.floats(4, 3, 2, 3), rest=[-1])

    def test_open_dimensions_and_npy_as_numpy_writes_it(self):
        model, x = self.network(), self.floats(2, 3, 5, 6)
        (expected,) = ReferenceEvaluator(model).run(None, {"x": x})
        for target, array in [("cpu", np.asfortranarray(x)), ("opencl", x.astype(">f4"))]:
            (y,) = self.run_model(model, {"x": array}, "--target", target, "--strict")
            self.assert_close(y, expected)

    def test_a_node_beats_its_operator_in_the_plan(self):
        places = ["--place", "Conv=opencl", "--place", "scores=reference", "--place", "Softmax=cpu"]
        plan = json.loads(self.output_of("inspect", self.network(), {}, "--json", *places))
        targets = {name: step["target"] for step in plan["steps"] for name in step["nodes"]}
        self.assertEqual(
            targets, {"stem": "opencl", 'act "1"': "cpu", "flat": "cpu", "scores": "reference"}
        )
        self.assertIn("digraph", self.output_of("inspect", self.network(), {}, "--dot"))
        self.assertIn(
            'no node "stme"', self.error_of("inspect", self.network(), {}, "--place", "stme=cpu")
        )

    def test_bench_verify_debug_and_profile(self):
        model, trace = self.network(), self.folder / "trace.json"
        options = ["--shape", "x=1x3x4x6", "--profile", trace]
        times = json.loads(self.output_of("bench", model, {}, "--json", *options))
        self.assertLessEqual({"median_ms", "load_ms"}, set(times))
        self.assertIn("scores", [e["name"] for e in json.loads(trace.read_text())["traceEvents"]])
        self.assertIn("within 1e-4", self.output_of("verify", model))
        inputs = {"x": self.floats(1, 3, 2, 6)}
        lines = self.output_of("run", model, inputs, "--debug", "--output-dir", self.folder)
        self.assertEqual(json.loads(lines.splitlines()[1])["layerName"], 'act "1"')

    def test_slow_work_shows_progress_only_on_a_terminal(self):
        def errors_of_a_slow_read(reader, writer):
            os.mkfifo(pipe := self.folder / "pipe")
            with open(reader, "rb", 0) as errors:
                with subprocess.Popen([WEFT, "inspect", pipe], stderr=writer):
                    select.select([errors], [], [], 30 if errors.isatty() else 1)
                    pipe.write_bytes(b"")
                text = errors.read(1 << 16)
            pipe.unlink()
            os.close(writer)
            return text

        self.assertRegex(errors_of_a_slow_read(*os.pipe()), rb"^weft: ")
        self.assertRegex(errors_of_a_slow_read(*pty.openpty()), rb"^\rreading the model: ")

    def test_wrong_inputs_say_what_was_expected(self):
        model = self.network()
        self.assertIn("--input x=FILE", self.error_of("run", model))
        self.assertIn("expected f32", self.error_of("run", model, {"x": np.zeros((1, 3, 2, 6))}))
        self.assertIn(
            "expected [1, 3, 2, 6]", self.error_of("run", model, {"x": self.floats(1, 4, 2, 6)})
        )

    def test_a_named_dimension_may_lie_on_different_axes(self):
        inputs = [port("x", ["batch", 3]), port("h", [1, "batch", 3])]
        model = onnx_file([node("Add", ["x", "h"], ["y"])], inputs, [port("y")])
        self.assertIn("f32[1, 1, 3]", self.output_of("inspect", model))

    def test_one_message_lists_every_unsupported_node(self):
        nodes = [
            node("Relu", ["x"], ["a"], "first", flavour=1),
            node("Relu", ["a"], ["b"], "innocent"),
            node("Fancy", ["b"], ["y"], "second", domain="com.example"),
        ]
        error = self.error_of("inspect", x_to_y(nodes, [1]))
        self.assertIn('"first" (Relu): attribute "flavour" is not understood', error)
        self.assertIn('"second" (com.example.Fancy): the operator is not supported', error)
        self.assertNotIn("innocent", error)

    def test_external_data_comes_only_from_the_models_folder(self):
        def model_reading(location):
            w = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[1], data_location=1)
            w.external_data.add(key="location", value=location)
            w.external_data.add(key="offset", value="4")
            return x_to_y([node("Add", ["x", "w"], ["y"])], [1], w=w)

        np.float32([0, 5]).tofile(self.folder / "data")
        (y,) = self.run_model(model_reading("data"), {"x": np.float32([1])})
        self.assertEqual(y, 6)

        outside = self.folder / "data"
        self.folder /= "inner"
        self.folder.mkdir()
        (self.folder / "link").symlink_to(outside)
        for location in ["../data", str(outside), "link"]:
            self.assertIn(
                "outside the model's folder", self.error_of("inspect", model_reading(location))
            )
