"""What ONNX's backend tests leave out: older opsets, open dimensions, and disputed cases."""

import numpy as np
import onnx
from command import CommandTest
from onnx.reference import ReferenceEvaluator
from onnx_files import node, onnx_model, port_like


def single_node(operator, opset, x, constants=(), shape=None, **attributes):
    """From "x", of the declared `shape`, and then the constants, to "y"."""
    named = {f"c{i}": constant for i, constant in enumerate(constants)}
    results = ["y", "indices"] if operator == "TopK" else ["y"]
    ports = [port_like("x", x, shape)], [onnx.ValueInfoProto(name="y")]
    step = node(operator, ["x", *named], results, **attributes)
    return onnx_model([step], *ports, named, [("", opset)])


class OnnxOperatorsTest(CommandTest):
    def result_of(self, model, x):
        return self.run_model(model.SerializeToString(), {"x": x})[0]

    def test_forms_of_older_opsets(self):
        x = self.floats(2, 1, 4, 3)
        powers = np.exp(x)
        doubled = x.repeat(2, axis=2)
        scales = np.float32([1, 1, 2, 1])
        padded = np.pad(x, [(0, 0), (0, 0), (0, 2), (1, 0)], constant_values=5)
        for operator, opset, constants, attributes, expected in [
            ("Clip", 7, [], {"min": -0.5}, x.clip(-0.5)),
            ("Dropout", 7, [], {"ratio": 0.3}, x),
            ("Pad", 7, [], {"pads": [0, 0, 0, 1, 0, 0, 2, 0], "value": 5.0}, padded),
            ("ReduceMean", 7, [], {"axes": [2], "keepdims": 0}, x.mean(2)),
            ("ReduceSum", 11, [], {"axes": [-1]}, x.sum(-1, keepdims=True)),
            ("Resize", 10, [scales], {}, doubled),
            ("Slice", 7, [], {"starts": [1], "ends": [99], "axes": [2]}, x[:, :, 1:]),
            ("Softmax", 11, [], {"axis": 2}, powers / powers.sum((2, 3), keepdims=True)),
            ("Split", 7, [], {"axis": 2, "split": [4]}, x),
            ("Squeeze", 7, [], {"axes": [1]}, x[:, 0]),
            ("TopK", 7, [], {"k": 1}, x.max(-1, keepdims=True)),
            ("Unsqueeze", 7, [], {"axes": [0]}, x[None]),
            ("Upsample", 7, [], {"scales": scales.tolist()}, doubled),
            ("Upsample", 9, [scales], {}, doubled),
        ]:
            with self.subTest(operator=operator, opset=opset):
                model = single_node(operator, opset, x, constants, **attributes)
                self.assert_close(self.result_of(model, x), expected)

    def test_layers_follow_open_dimensions(self):
        x = self.floats(3, 2, 5)
        codes = self.random.integers(0, 256, x.shape, np.uint8)
        zero = np.uint8(7)
        for operator, given, constants, attributes in [
            ("ConvTranspose", x, [self.floats(2, 3, 4)], {"strides": [2], "pads": [1, 1]}),
            ("ConvInteger", codes, [codes[:, :, :1], zero, zero], {}),
            ("MatMulInteger", codes.swapaxes(1, 2), [codes[0, :, 0], zero, zero], {}),
            ("LSTM", x.swapaxes(1, 2), [self.floats(1, 8, 2), self.floats(1, 8, 2)], {}),
            ("InstanceNormalization", x, [self.floats(2), self.floats(2)], {}),
        ]:
            with self.subTest(operator=operator):
                shape = [2 if extent == 2 else f"open{extent}" for extent in given.shape]
                model = single_node(operator, 22, given, constants, shape, **attributes)
                (expected,) = ReferenceEvaluator(model).run(None, {"x": given})
                self.assert_close(self.result_of(model, given), expected)

    def test_ceil_mode_holds_beside_valid_as_in_shape_inference(self):
        x = np.float32([[[1, 2, 3, 4, 5]]])
        window = {"kernel_shape": [2], "strides": [2], "auto_pad": "VALID", "ceil_mode": 1}
        model = single_node("MaxPool", 22, x, **window)
        inferred = onnx.shape_inference.infer_shapes(model).graph
        (port,) = [p for p in [*inferred.value_info, *inferred.output] if p.type.ByteSize()][:1]
        self.assertEqual(port.type.tensor_type.shape.dim[2].dim_value, 3)
        self.assertEqual(self.result_of(model, x).tolist(), [[[2, 4, 5]]])

    def test_causal_queries_are_the_last_real_keys_and_may_see_none(self):
        x, keys = np.zeros((1, 1, 3, 2), np.float32), self.floats(1, 1, 5, 2)
        model = single_node("Attention", 24, x, [keys, keys, np.int64([2])], is_causal=1)
        model.graph.node[0].input[3:] = ["", "", "", "c2"]
        expected = np.float32([[[[0, 0], keys[0, 0, 0], keys[0, 0, :2].mean(0)]]])
        self.assert_close(self.result_of(model, x), expected)

    def test_gemm_does_not_read_what_beta_drops(self):
        x, weights = self.floats(2, 3), self.floats(3, 4)
        model = single_node("Gemm", 13, x, [weights, np.float32([np.nan] * 4)], beta=0.0)
        self.assert_close(self.result_of(model, x), x @ weights)

    def test_parameters_that_contradict_each_other(self):
        x = self.floats(1, 1, 4)
        both = [np.float32([]), np.float32([1, 1, 2]), np.int64([1, 1, 3])]
        for model, phrase in [
            (single_node("Conv", 13, x, [x], auto_pad="VALID", pads=[1, 1]), "pads is [1, 1]"),
            (single_node("Resize", 13, x, both), "both scales and sizes"),
        ]:
            self.assertIn(phrase, self.error_of("inspect", model.SerializeToString()))
