"""TFLite files against LiteRT."""

import json

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from command import ROOT, CommandTest
from compare_tflite import Comparison, dequantise_weights
from tflite_cases import (
    ALSO_INT8,
    BOOL,
    F32,
    FLOAT_ONLY,
    I32,
    I64,
    RECURRENT,
    WEIGHTED,
    case,
    floats,
    ints,
    state,
    tanh,
    x,
)
from tflite_files import (
    Network,
    fed,
    filled,
    litert_outputs,
    one_operator,
    operand,
    quantised,
    run_litert,
    serialised,
)

MLPERF_TINY = ROOT.parent / "shared/data/mlperf-tiny"
SCALE = 1 / 16


def as_codes(x, scale=SCALE, zero=3, dtype=np.int8):
    """Floats, and the type of a float result, quantised."""
    x = operand(x(0) if callable(x) else x)
    return quantised(x, scale, zero, dtype) if x.array.dtype == F32 else x


def per_channel(name, weights):
    axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
    return quantised(weights, np.linspace(0.03, 0.05, weights.shape[axis]), axis=axis)


class TfliteTest(CommandTest):
    def check(self, network, expected=None, reference=False):
        file, inputs = network.file(), network.inputs
        found = self.run_model(file, inputs, "--strict", "--target", "cpu")
        for ours, theirs in zip(
            found, expected or litert_outputs(file, inputs, reference), strict=True
        ):
            self.assertEqual((ours.dtype, ours.shape), (theirs.dtype, theirs.shape))
            if ours.dtype.kind in "fc":
                # The largest float stands for "nothing", and must not hide the other elements.
                ours, theirs = (np.clip(y, -1e3, 1e3) for y in (ours, theirs))
                self.assert_close(ours, theirs)
            else:
                steps = ours.dtype in (np.int8, np.uint8, np.int16)
                self.assertLessEqual(np.abs(ours.astype(int) - theirs).max(), steps)

    def check_all(self, cases, **how):
        for index, (name, operands, options) in enumerate(cases):
            with self.subTest(name, index=index):
                self.check(one_operator(name, *operands, **options), **how)


class OperatorTest(TfliteTest):
    def test_float32(self):
        self.check_all(WEIGHTED + ALSO_INT8 + FLOAT_ONLY + RECURRENT)

    def test_int8(self):
        cases = []
        for name, operands, options in ALSO_INT8:
            out = [as_codes(y) for y in options.get("out", [F32])]
            cases += case(name, *map(as_codes, operands), **{**options, "out": out})
        codes, others = as_codes(x), as_codes(x, 0.1, 140, np.uint8)
        cases += case("LOGISTIC", codes, out=[as_codes(F32, 1 / 256, -128)])
        cases += case("SOFTMAX", codes, out=[as_codes(F32, 1 / 256, -128)], beta=1)
        cases += case("TANH", codes, out=[as_codes(F32, 1 / 128, 0)])
        cases += case("QUANTIZE", x, out=[codes]) + case("QUANTIZE", others, out=[codes])
        cases += case("DEQUANTIZE CAST", codes) + case("CAST", ints(-7, 99), out=[codes])
        wider = as_codes(x, 0.2, 100, np.uint8)
        cases += case("CONCATENATION", others, wider, out=[wider], axis=1)
        self.check_all(cases, reference=True)

    def test_quantised_weights_and_activations(self):
        cases = []
        for name, (first, weights, *others, bias), options in WEIGHTED:
            weights = per_channel(name, weights)
            for codes, wide in [((SCALE, 3, "i1"), "i4"), ((1 / 512, 0, "i2"), "i8")]:
                operands = as_codes(first, *codes), weights, *(as_codes(y, *codes) for y in others)
                sums = quantised(bias, codes[0] * weights.scale, dtype=wide)
                out = [as_codes(F32, 3 * codes[0], -codes[1], codes[2])]
                cases += case(name, *operands, sums, out=out, **options)
        self.check_all(cases, reference=True)

    def test_dynamic_range_and_float16_weights(self):
        for name, (first, weights, *others), options in WEIGHTED:
            network = one_operator(name, first, per_channel(name, weights), *others, **options)
            reals = dequantise_weights(schema.ModelT.InitFromPackedBuf(network.file()))
            self.check(network, litert_outputs(serialised(reals), network.inputs))

            network = Network()
            widened = network.add("DEQUANTIZE", weights.astype(np.float16), out=[weights])
            network.add(name, fed(first), widened, *others, **options)
            self.check(network)

    def test_shapes_and_axes_that_only_a_run_knows(self):
        def as_input(x):
            return x if x is None or operand(x).variable else fed(x)

        cases = WEIGHTED + ALSO_INT8 + FLOAT_ONLY
        by_name = {name: (name, [*map(as_input, xs)], options) for name, xs, options in cases}
        self.check_all(by_name.values())

    def test_rare_forms(self):
        ramp, codes = F32(range(5)), as_codes(x)
        cases = case("RANGE", F32(0), F32(1), F32(0.01)) + case("RANGE", F32(1), F32(0), F32(-0.01))
        for start, end, step, mask in [(-2, 2, 1, 0), (2, 2, 1, 1), (-9, 2, 1, 0), (0, -2, -1, 1)]:
            ranges = ints(start), ints(end), ints(step)
            cases += case("STRIDED_SLICE", ramp, *ranges, offset=True, beginMask=mask)
        for right in [as_codes(x, 0.1, -5), fed(as_codes(-x, 0.1, 0))]:
            cases += case("BATCH_MATMUL", fed(codes), right, out=[I32], adjY=True)
        cases += case("RESHAPE", ramp[1:2], newShape=[0])
        cases += case("RESHAPE", x, I32(0), newShape=[3, -1])
        cases += case("RESHAPE", x, ints((8, -1)), newShape=[3, -1])
        cases += case("SELECT SELECT_V2", BOOL([1]), F32(1), F32(2))
        cases += case("ARG_MAX ARG_MIN", x > 0, ints(1), out=[I32], outputType=2)
        places = ints([1], [3], [1], [0])
        cases += case("SCATTER_ND", places, fed(BOOL([1, 1, 1, 0])), ints(5), out=[BOOL])
        self.check_all(cases)

    def test_mistakes_say_what_was_expected(self):
        three, most = {"out": [F32] * 3, "numSplits": 3}, 2**63 - 1
        for phrase, [(name, operands, options)] in [
            ("is f32; the file declares i32", case("ADD", x, x, out=[I32])),
            ("expected a part of [2, 3]", case("SLICE", floats(2, 3), ints(0, 2), ints(2, 2))),
            ("expected a part of [3]", case("SLICE", floats(3), ints(4), ints(-1))),
            ("does not fit", case("SPLIT_V", floats(3), I64([most, most, 5]), I32(0), **three)),
            ("do not add up", case("SPLIT_V", floats(3), ints(3, -1, -1), I32(0), **three)),
        ]:
            file = one_operator(name, *operands, **options).file()
            self.assertIn(phrase, self.error_of("inspect", file))

    def test_a_state_lasts_into_the_next_run(self):
        # A profile is a second run, and --debug prints its tensors too.
        options = "--target", "cpu", "--debug", "--profile", self.folder / "trace"
        for name, operands, attributes in RECURRENT:
            network = one_operator(name, *operands, **attributes)
            lines = self.output_of(
                "run", network.file(), network.inputs, "--output-dir", self.folder, *options
            )
            tensors = [F32(json.loads(line)["data"]) for line in lines.splitlines()]
            litert = run_litert(network.file(), network.inputs)
            litert.invoke()
            for port in litert.get_output_details():
                theirs = litert.get_tensor(port["index"])
                errors = [abs(y - theirs).max() for y in tensors if y.shape == theirs.shape]
                self.assertLess(min(errors), 1e-4 * abs(theirs).max(), name)

    def test_a_fully_quantised_lstm(self):
        weights = [quantised(floats(5, size) / 2, 1 / 64) for size in [4] * 4 + [5] * 4]
        biases = [quantised(floats(5), SCALE / 64, dtype=I32) for _ in range(4)]
        hidden = quantised(state(3, 5), 1 / 128)
        states = hidden, quantised(state(3, 5), 2**-11, dtype=np.int16)
        operands = *weights, *[None] * 3, *biases, None, None, *states, *[None] * 4
        out = operand(hidden, variable=False)
        network = one_operator(
            "UNIDIRECTIONAL_SEQUENCE_LSTM", as_codes(floats(3, 4, 4)), *operands, out=[out], **tanh
        )
        network.graph.operators[0].intermediates = [network.tensor(out, True) for _ in range(5)]
        self.check(network)

    def test_weights_of_4_bits_and_signed_ones_declared_unsigned(self):
        # LiteRT rounds the input to 127 steps, which this one survives.
        x, codes = F32([[127, -3, 40, 8]]), np.int8([[-7, 7, 0, -1], [3, -4, 5, 2]])
        nibbles = codes.ravel().view("u1") & 15
        for stored in [("INT4", nibbles[::2] | nibbles[1::2] << 4), ("UINT8", codes)]:
            weights = operand(codes, scale=0.5, stored=(stored[0], stored[1].tobytes()))
            self.check(one_operator("FULLY_CONNECTED", x, weights, None, keepNumDims=False))


class NetworkTest(TfliteTest):
    def test_arithmetic_on_shapes(self):
        network = Network()
        image = network.tensor(fed(x))
        shape = network.add("SHAPE", image, out=[ints(0, 0, 0, 0)], outType=2)
        last = network.add("GATHER", shape, I32(3), out=[I32], axis=0)
        ramp = network.add(
            "RANGE", I32(-3), network.add("ADD", last, last, out=[I32]), I32(3), out=[I32]
        )
        shape = network.add("BROADCAST_ARGS", shape, ints(3, 1, 1, 1, 1), out=[I32])
        network.add("BROADCAST_TO", network.add("CAST", ramp), shape)
        self.check(network)

    def test_sizes_that_depend_on_the_data(self):
        network = Network()
        image = network.tensor(fed(x))
        found = network.add("WHERE", network.add("GREATER", image, F32(1), out=[BOOL]), out=[I64])
        picked = network.add("GATHER_ND", image, found)
        count = network.add("SHAPE", picked, out=[I32], outType=2)
        network.add("SUB", picked, network.add("FILL", count, F32(1)))
        self.check(network)

    def test_a_file_for_one_image_takes_a_batch(self):
        network = Network()
        y = network.add("RESHAPE", fed(x[:1]), ints(42, 1, 4))
        y = network.add("SLICE", network.add("SOFTMAX", y, beta=1), ints(1, 0, 0), ints(3, 1, 4))
        network.add("RESHAPE", y, ints(1, 12))
        each = [litert_outputs(network.file(), {"t0": image[None]})[0] for image in x]
        network.inputs["t0"] = x
        self.check(network, [np.concatenate(each)])

    def test_spectra(self):
        for name, lengths in [("REAL", (8, 4)), ("IMAG", (4, 8)), ("COMPLEX_ABS", (1, 8))]:
            network, spectrum = Network(), {"out": [np.complex64]}
            y = network.add("RFFT2D", fed(x[0, :, : lengths[0]]), ints(*lengths), **spectrum)
            network.add(name, network.add("RESHAPE", y, ints(7, -1), **spectrum))
            self.check(network)

    def test_a_loop_is_unrolled(self):
        network, start = Network(), [I32(0), floats(2, 4)]
        condition, body = Network(network), Network(network)
        turn, _ = (condition.tensor(fed(value)) for value in start)
        condition.add("LESS", turn, I32(3), out=[BOOL])
        turn, state = (body.tensor(fed(value)) for value in start)
        weights = body.add("DEQUANTIZE", floats(4, 4).astype(np.float16), out=[floats(4, 4)])
        bias = body.add("GATHER", floats(3, 4), turn, out=[floats(4)], axis=0)
        state = body.add("FULLY_CONNECTED", state, weights, bias, out=start[1:], keepNumDims=True)
        body.graph.outputs = [body.add("ADD", turn, I32(1), out=[I32]), state]
        subgraphs = {"condSubgraphIndex": condition.index, "bodySubgraphIndex": body.index}
        network.add("WHILE", start[0], fed(start[1]), out=start, **subgraphs)
        self.check(network)

        network.graph.inputs.insert(0, 0)
        self.assertIn("condition is known only at run", self.error_of("inspect", network.file()))

    def test_nested_loops_share_one_limit(self):
        def add_loop(parent, levels):
            condition, body = Network(parent), Network(parent)
            condition.add("LESS", fed(I32(0)), I32(9000), out=[BOOL])
            turn = body.tensor(fed(I32(0)))
            if levels > 1:
                add_loop(body, levels - 1)
            body.add("ADD", turn, I32(1), out=[I32])
            subgraphs = {"condSubgraphIndex": condition.index, "bodySubgraphIndex": body.index}
            # The inner loop starts at the outer one's turn, so it differs each time.
            start = parent.graph.inputs[0] if parent.index else I32(0)
            parent.add("WHILE", start, out=[I32], **subgraphs)

        network = Network()
        add_loop(network, 2)
        error = self.error_of("inspect", network.file(), {}, "--max-nodes", "100000")
        self.assertIn("the limit on nodes is 100000", error)

    def test_calls_that_fan_out_give_a_short_error(self):
        def calls(callees):
            network = Network()
            for index, callee in enumerate(callees):
                graph = Network(network) if index else network
                flag = graph.tensor(fed(BOOL([1])))
                branches = {"thenSubgraphIndex": callee, "elseSubgraphIndex": callee}
                for _ in range(4):
                    graph.add("IF", flag, flag, out=[BOOL], **branches)
            return self.error_of("inspect", network.file())

        self.assertRegex(calls([1, 1]), r"\A.*the limit on nesting is 64.*\n\Z")
        self.assertLess(len(calls(range(1, 9))), 10000)  # The last calls one that is missing.

    def test_branches_and_composites(self):
        for condition in [BOOL([1]), BOOL([0]), fed(BOOL([1])), fed(BOOL([0]))]:
            network = Network()
            for name in ["SIN", "EXP"]:
                Network(network).add(name, fed(x), out=[x])
            network.add("IF", condition, fed(x), out=[x], thenSubgraphIndex=1, elseSubgraphIndex=2)
            self.check(network)

        network.add("STABLEHLO_COMPOSITE", network.graph.outputs[0], out=[x])
        call = filled(schema.StableHLOCompositeOptionsT(), name="sine", version=1)
        filled(call, decompositionSubgraphIndex=1, compositeAttributes=[0, 0, 1])
        table = schema.BuiltinOptions2.StableHLOCompositeOptions
        filled(network.graph.operators[-1], builtinOptions2Type=table, builtinOptions2=call)
        self.check(network)

    def test_verify_lets_codes_round_either_way(self):
        # One sum in twenty lies halfway between two codes, where the order of adding decides.
        codes, network = quantised(floats(16, 256), 0.1), Network()
        y = network.tensor(fed(codes))
        for _ in range(3):
            weights = quantised(floats(256, 256) / 16, 0.05)
            y = network.add("FULLY_CONNECTED", y, weights, None, out=[codes], keepNumDims=True)
        self.assertIn("within 1e-4", self.output_of("verify", network.file(), network.inputs))

    def test_one_message_lists_every_unsupported_node(self):
        network = Network()
        y = network.add("UNIQUE", fed(x), out=[x])
        y = network.add("RELU", y, out=[x])
        y = network.add("MAX_POOL_2D", y, out=[x], padding=2)
        y = network.add("FAKE_QUANT", y, out=[x], max=1, numBits=8, narrowRange=True)
        network.add("Fancy", y, custom=b"\0")
        self.assertEqual(
            self.error_of("inspect", network.file()).splitlines()[1:],
            [
                '  node "t1" (UNIQUE): the operator is not supported',
                '  node "t3" (MAX_POOL_2D): padding 2 is not supported',
                '  node "t4" (FAKE_QUANT): field 3 of its options is not understood',
                '  node "t5" (Fancy): the operator is not supported',
            ],
        )

    def test_a_file_that_is_cut_off_says_so(self):
        file = one_operator("PAD", floats(3), ints((1, 1))).file()
        for size in range(8, len(file) - 8, 13):
            self.assertIn("cut off", self.error_of("inspect", file[:size]))


class MlperfTinyTest(Comparison):
    def test_every_file_matches(self):
        if not MLPERF_TINY.is_dir():
            print(f"skipped: there is no {MLPERF_TINY}")
            self.skipTest("no models")
        for path in sorted(MLPERF_TINY.glob("*.tflite")):
            difference, limit, line = self.difference(path, "cpu")
            self.assertLessEqual(difference, limit, f"{path.name}: {line}")
