"""TFLite files against LiteRT."""

import copy

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from command import ROOT, CommandTest

MLPERF_TINY = ROOT.parent / "shared/data/mlperf-tiny"
TYPES = {"float32": schema.TensorType.FLOAT32, "int32": schema.TensorType.INT32}


def serialised(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def filled(record, **fields):
    vars(record).update(fields)
    return record


def one_operator(name, inputs, options=None, outputs=1, **fields):
    """The first float32 input is "0", the model's; the others are constants."""
    model = filled(schema.ModelT(), version=3, buffers=[schema.BufferT()])
    fed = next(index for index, array in enumerate(inputs) if array.dtype == np.float32)
    tensors = []
    for index, array in enumerate([*inputs, *[np.float32(0)] * outputs]):
        tensor = filled(schema.TensorT(), shape=array.shape, type=TYPES[array.dtype.name])
        tensors.append(filled(tensor, name="0" if index == fed else f"t{index}"))
        if index != fed and index < len(inputs):
            tensor.buffer = len(model.buffers)
            model.buffers.append(
                filled(schema.BufferT(), data=np.frombuffer(array.tobytes(), "u1"))
            )
    results = list(range(len(inputs), len(tensors)))
    operator = filled(schema.OperatorT(), inputs=list(range(len(inputs))), outputs=results)
    if options:
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
        operator.builtinOptions = filled(getattr(schema, f"{options}OptionsT")(), **fields)
    code = getattr(schema.BuiltinOperator, name)
    model.operatorCodes = [
        filled(schema.OperatorCodeT(), builtinCode=code, deprecatedBuiltinCode=min(code, 127))
    ]
    subgraph = filled(schema.SubGraphT(), tensors=tensors, inputs=[fed], outputs=results)
    model.subgraphs = [filled(subgraph, operators=[operator])]
    return serialised(model), inputs[fed]


def run_litert(model, x, kernels=OpResolverType.BUILTIN_REF):
    interpreter = Interpreter(
        model_content=model,
        experimental_op_resolver_type=kernels,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return interpreter


def outputs_of(interpreter):
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def ints(*values):
    return np.int32(values)


class TfliteTest(CommandTest):
    def check(self, name, *arguments, **fields):
        with self.subTest(name):
            model, x = one_operator(name, *arguments, **fields)
            found = self.run_model(model, {"0": x}, "--strict", "--target", "cpu")
            # The reference kernel of LRN leaves out the window's last channel.
            litert = run_litert(model, x, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
            for ours, theirs in zip(found, outputs_of(litert), strict=True):
                self.assert_close(ours, theirs)

    def test_operators_that_compute(self):
        x, floats = self.floats(2, 7, 6, 4), self.floats
        strides = {"strideH": 2, "strideW": 3, "fusedActivationFunction": 3}
        self.check("CONV_2D", [x, floats(6, 2, 3, 2), floats(6)], "Conv2D", **strides)
        dilated = {"strideH": 1, "strideW": 1, "dilationHFactor": 2, "depthMultiplier": 2}
        self.check(
            "DEPTHWISE_CONV_2D", [x, floats(1, 3, 2, 8), floats(8)], "DepthwiseConv2D", **dilated
        )
        for pool in ["AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"]:
            self.check(pool, [x], "Pool2D", filterHeight=3, filterWidth=4, **strides)
        self.check(
            "FULLY_CONNECTED", [x, floats(5, 4), floats(5)], "FullyConnected", keepNumDims=True
        )
        self.check("BATCH_MATMUL", [x, floats(6, 3)], "BatchMatMul", adjX=True)
        self.check(
            "LOCAL_RESPONSE_NORMALIZATION",
            [x],
            "LocalResponseNormalization",
            radius=1,
            bias=2,
            alpha=0.5,
            beta=0.7,
        )
        self.check("SOFTMAX", [x], "Softmax", beta=2)
        self.check("LEAKY_RELU", [x], "LeakyRelu", alpha=0.3)
        self.check("GELU", [x], "Gelu", approximate=True)
        for name in ["Add", "Sub", "Mul", "Div"]:
            self.check(name.upper(), [x, floats(6, 1)], name, fusedActivationFunction=2)
        for name in ["MAXIMUM", "MINIMUM", "PRELU", "SQUARED_DIFFERENCE"]:
            self.check(name, [x, floats(4)])
        for name in ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"]:
            self.check(name, [x, ints(1, -3)], "Reducer", keepDims=True)
        for name in ["ABS", "CEIL", "ELU", "EXP", "FLOOR", "HARD_SWISH", "LOGISTIC", "LOG_SOFTMAX"]:
            self.check(name, [x])
        for name in ["NEG", "RELU", "RELU6", "RELU_N1_TO_1", "ROUND", "SQUARE", "TANH"]:
            self.check(name, [3 * x])
        for name in ["LOG", "RSQRT", "SQRT"]:
            self.check(name, [np.abs(x)])

    def test_operators_that_move(self):
        x, pads = self.floats(6, 4, 2, 8), ints((0, 1), (2, 0), (1, 1), (0, 3))
        self.check("BATCH_TO_SPACE_ND", [x, ints(2, 3), ints((1, 0), (0, 2))])
        self.check("SPACE_TO_BATCH_ND", [x, ints(2, 3), ints((2, 0), (0, 1))])
        self.check("DEPTH_TO_SPACE", [x], "DepthToSpace", blockSize=2)
        self.check("SPACE_TO_DEPTH", [x], "SpaceToDepth", blockSize=2)
        self.check("CONCATENATION", [x, x + 1], "Concatenation", axis=-2)
        self.check("PACK", [x, x + 1], "Pack", axis=1, valuesCount=2)
        self.check("UNPACK", [x], "Unpack", outputs=2, axis=2, num=2)
        self.check("EXPAND_DIMS", [x, ints(-1)])
        self.check("SQUEEZE", [x[:1]], "Squeeze")
        self.check("RESHAPE", [x, ints(3, -1)])
        self.check("TRANSPOSE", [x, ints(2, 0, 3, 1)])
        self.check("REVERSE_V2", [x, ints(1)])
        self.check("PAD", [x, pads])
        self.check("PADV2", [x, pads, np.float32([7])])
        self.check("MIRROR_PAD", [x, pads], "MirrorPad", mode=1)
        self.check("SLICE", [x, ints(1, 0, 1, 2), ints(2, -1, 1, 3)])
        ranges = [ints(1, -1, 0, 6), ints(0, 0, 2, 1), ints(2, 1, 1, -2)]
        self.check(
            "STRIDED_SLICE", [x, *ranges], "StridedSlice", beginMask=8, endMask=1, shrinkAxisMask=2
        )
        self.check("SPLIT", [ints(0), x], "Split", outputs=3, numSplits=3)
        self.check("SPLIT_V", [x, ints(3, -1), ints(3)], "SplitV", outputs=2, numSplits=2)

    def test_faults_are_named(self):
        model, x = one_operator("UNIQUE", [self.floats(3)])
        self.assertIn("(UNIQUE): the operator is not supported", self.error_of("inspect", model))
        model, x = one_operator("PAD", [self.floats(3), ints((1, 1))])
        for size in range(8, len(model) - 8, 13):
            self.assertIn("cut off", self.error_of("inspect", model[:size]))


class MlperfTinyTest(CommandTest):
    def load(self, name):
        if not MLPERF_TINY.is_dir():
            print(f"skipped {name}: there is no {MLPERF_TINY}")
            self.skipTest("no models")
        model = schema.ModelT.InitFromPackedBuf((MLPERF_TINY / f"{name}.tflite").read_bytes())
        subgraph = model.subgraphs[0]
        port = subgraph.tensors[subgraph.inputs[0]]
        if port.type == schema.TensorType.FLOAT32:
            return model, port.name.decode(), self.floats(*port.shape)
        return model, port.name.decode(), self.random.integers(-128, 128, port.shape, np.int8)

    def test_float_models_match_with_their_weights_dequantised(self):
        for name in ["pretrainedResnet", "vww_96_float", "kws_ref_model_float32"]:
            model, port, x = self.load(name)
            (found,) = self.run_model(serialised(model), {port: x})
            for tensor in model.subgraphs[0].tensors:
                if tensor.type == schema.TensorType.INT8:
                    buffer, codes = model.buffers[tensor.buffer], tensor.quantization
                    shape = np.ones_like(tensor.shape)
                    shape[codes.quantizedDimension] = -1
                    reals = buffer.data.view("i1").reshape(tensor.shape) * codes.scale.reshape(
                        shape
                    )
                    buffer.data = reals.ravel().view("u1")
                    filled(tensor, type=schema.TensorType.FLOAT32, quantization=None)
            self.assert_close(found, outputs_of(run_litert(serialised(model), x))[0])

    def test_each_quantised_operator_is_within_one_step(self):
        for name in ["ad01_int8", "kws_ref_model", "pretrainedResnet_quant", "vww_96_int8"]:
            model, _, x = self.load(name)
            litert = run_litert(serialised(model), x)
            # Each operator reads LiteRT's own tensors, as inputs of the model.
            subgraph, inputs = model.subgraphs[0], {}
            subgraph.inputs, subgraph.outputs = [], []
            for operator in subgraph.operators:
                operator.inputs = list(operator.inputs)
                for slot, index in enumerate(operator.inputs):
                    if index >= 0 and model.buffers[subgraph.tensors[index].buffer].data is None:
                        operator.inputs[slot] = len(subgraph.tensors)
                        subgraph.inputs.append(len(subgraph.tensors))
                        subgraph.tensors.append(
                            filled(copy.copy(subgraph.tensors[index]), name=f"in{len(inputs)}")
                        )
                        inputs[f"in{len(inputs)}"] = litert.get_tensor(index)
                subgraph.outputs.append(int(operator.outputs[0]))
            found = self.run_model(serialised(model), inputs)
            for index, ours in zip(subgraph.outputs, found, strict=True):
                steps = np.abs(ours.astype(int) - litert.get_tensor(index)).max()
                self.assertLessEqual(steps, 1, f"{name}: {subgraph.tensors[index].name}")
