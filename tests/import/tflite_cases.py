"""One-operator networks in float32, and the tensors that they are made of."""

import numpy as np
from flatbuffers import flexbuffers
from tflite_files import fed, operand

random = np.random.default_rng(1)
F32, I32, I64, BOOL = np.float32, np.int32, np.int64, np.bool_
SAME, VALID = 0, 1
RELU, RELU_N1_TO_1, RELU6, TANH = 1, 2, 3, 4


def floats(*shape):
    return random.standard_normal(shape, dtype=F32)


def ints(*values):
    return I32(values)


def case(names, *operands, **options):
    return [(name, operands, options) for name in names.split()]


x, volume, row = floats(2, 7, 6, 4), floats(2, 4, 5, 6, 3), floats(4)
whole, divisors = random.integers(-9, 9, (3, 4), I32), ints(2, -3, 5, -1)
strides = {"strideH": 2, "strideW": 3}
window = {**strides, "fusedActivationFunction": RELU6}
dilated = {"strideH": 1, "strideW": 1, "dilationHFactor": 2}
pads = ints((0, 1), (2, 0), (1, 1), (0, 3))
blocks = floats(6, 4, 2, 8)


def transposed(height, width, *window, **options):
    operands = ints(2, height, width, 5), floats(5, *window, 4), fed(x), floats(5)
    return case("TRANSPOSE_CONV", *operands, **strides, **options)


# The second operand of each is its weights, and the last its bias.
WEIGHTED = [
    *case("CONV_2D", x, floats(6, 2, 3, 4), floats(6), **window),
    *case("CONV_2D", x, floats(6, 2, 3, 2), floats(6), padding=VALID, **dilated),
    *case("DEPTHWISE_CONV_2D", x, floats(1, 3, 2, 8), floats(8), depthMultiplier=2, **dilated),
    *transposed(14, 16, 3, 4, fusedActivationFunction=RELU6),
    *transposed(13, 18, 1, 2),
    *transposed(16, 19, 3, 2, padding=VALID),
    *case("FULLY_CONNECTED", x, floats(5, 4), floats(5), keepNumDims=True),
    *case("FULLY_CONNECTED", x, floats(90, 24), floats(90), fusedActivationFunction=RELU),
]

# LiteRT has these in int8 too, with any scales.
ALSO_INT8 = [
    *case("AVERAGE_POOL_2D MAX_POOL_2D", x, filterHeight=3, filterWidth=4, **window),
    *case("ADD SUB MUL", x, floats(6, 1), fusedActivationFunction=RELU_N1_TO_1),
    *case("MAXIMUM MINIMUM PRELU SQUARED_DIFFERENCE", x, row),
    *case("MEAN SUM REDUCE_MAX REDUCE_MIN", x, ints(1, -3), keepDims=True),
    *case("ABS ELU EXP HARD_SWISH RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1", 2 * x),
    *case("LOG RSQRT SQRT", np.abs(x) + 0.2),
    *case("LEAKY_RELU", x, alpha=0.3),
    *case("GELU", x, approximate=True),
    *case("GELU", x, approximate=False),
    *case("ARG_MAX ARG_MIN", x, ints(-2), out=[I64], outputType=4),
    *case("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", x, x[0, 0], out=[BOOL]),
    *case("SELECT SELECT_V2", x > 0, fed(x), -x),
    *case("BATCH_TO_SPACE_ND", blocks, ints(2, 3), ints((1, 0), (0, 2))),
    *case("SPACE_TO_BATCH_ND", blocks, ints(2, 3), ints((2, 0), (0, 1))),
    *case("DEPTH_TO_SPACE SPACE_TO_DEPTH", blocks, blockSize=2),
    *case("CONCATENATION", x, x + 1, axis=-2),
    *case("PACK", x, x + 1, axis=1, valuesCount=2),
    *case("UNPACK", x, out=[F32] * 2, axis=0, num=2),
    *case("EXPAND_DIMS", x, ints(-1)),
    *case("SQUEEZE", x[:1, :1], squeezeDims=[1]),
    *case("RESHAPE", x, ints(3, -1)),
    *case("RESHAPE", x, newShape=[-1, 8]),
    *case("TRANSPOSE", x, ints(2, 0, 3, 1)),
    *case("REVERSE_V2", x, ints(1)),
    *case("PAD", x, pads),
    *case("PADV2", x, pads, F32([3])),
    *case("MIRROR_PAD", x, pads, mode=0),
    *case("MIRROR_PAD", x, pads, mode=1),
    *case("SLICE", x, ints(1, 0, 1, 2), ints(1, -1, 1, 2)),
    *case("SPLIT", ints(2), fed(x), out=[F32] * 3, numSplits=3),
    *case("SPLIT_V", x, ints(3, -1), ints(3), out=[F32] * 2, numSplits=2),
    *case("TILE", x, ints(1, 2, 1, 3)),
    *case("BROADCAST_TO", floats(3, 1), ints(2, 3, 4)),
    *case("GATHER", x, fed(ints((5, 0), (2, 2))), axis=-2),
    *case("GATHER", x, I32(3), axis=1),
    *case("GATHER", x, fed(ints((5, 0, 1), (2, 2, 4))), axis=2, batchDims=1),
    *case("GATHER_ND", x, fed(ints((1, 6), (0, 2)))),
    *case("TOPK_V2", floats(3, 9), I32(4), out=[F32, I32]),
    *case("DYNAMIC_UPDATE_SLICE", x, floats(1, 3, 6, 4), fed(ints(1, 6, -2, 0))),
    *(
        resize
        for size in [ints(13, 4), ints(1, 21)]
        for sampling in [{"alignCorners": False}, {"alignCorners": True}, {"halfPixelCenters": 1}]
        for resize in case("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", x, size, **sampling)
    ),
    *case("SHAPE", x, out=[I32], outType=2),
    *case("RANK", x, out=[I32]),
]


def subscripts(*ranges, **masks):
    return case("STRIDED_SLICE", x, *I32(ranges).T.copy(), **masks)


def postprocess(classes, deltas=4, **options):
    options = {
        **{"max_detections": 5, "max_classes_per_detection": 1, "num_classes": 3},
        **{"nms_score_threshold": 0.6, "nms_iou_threshold": 0.3},
        **{"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0, **options},
    }
    anchors, scores = random.random((24, 4), F32) / 2 + 0.2, random.random((1, 24, classes), F32)
    operands = fed(floats(1, 24, deltas)), fed(scores), anchors
    custom = flexbuffers.Dumps(options)
    return case("TFLite_Detection_PostProcess", *operands, out=[F32] * 4, custom=custom)


def state(*shape):
    return operand(np.zeros(shape, F32), variable=True)


corners = random.random((12, 2), F32)
suppression = fed(np.hstack([corners, corners + 0.6])), fed(floats(12)), I32(14), F32(0.3), F32(-1)
segments = fed(x), fed(ints((0, 3, 3, -1, 0, 1, 0), (3, 3, 1, 1, 0, -1, 0))), I32(5)
depth = {"strideD": 2, "dilationWFactor": 2, "strideH": 3, "strideW": 1}

sequence = floats(3, 2, 4)


def rnn_weights():
    return floats(5, 4), floats(5, 5), floats(5)


def lstm_weights(coupled=False, peepholes=False):
    def gates(count, *shape):
        return [None if coupled and gate == 0 else floats(*shape) for gate in range(count)]

    peeps = gates(3, 5) if peepholes else [None] * 3
    return *gates(4, 5, 4), *gates(4, 5, 5), *peeps, *gates(4, 5), None, None


def lstm(name, x, batch, *kind, **options):
    states = state(batch, 5), state(batch, 5)
    return case(name, x, *lstm_weights(*kind), *states, *[None] * 4, **options)


def both_ways(name, operands, **options):
    name, operands = f"BIDIRECTIONAL_SEQUENCE_{name}", [sequence, *operands]
    return [
        *case(name, *operands, out=[F32] * 2, **options, **{"mergeOutputs": False}),
        *case(name, *operands, **options, **{"mergeOutputs": True}),
    ]


tanh = {"fusedActivationFunction": TANH}
RECURRENT = [
    *case("RNN", sequence[0], *rnn_weights(), state(2, 5), fusedActivationFunction=RELU),
    *case("UNIDIRECTIONAL_SEQUENCE_RNN", sequence, *rnn_weights(), state(3, 5), **tanh),
    *case("UNIDIRECTIONAL_SEQUENCE_RNN", sequence, *rnn_weights(), state(2, 5), timeMajor=True),
    *both_ways("RNN", [*rnn_weights(), state(3, 5)] * 2 + [None] * 3, **tanh),
    *lstm("LSTM", sequence[0], 2, False, True, **tanh),
    *lstm("UNIDIRECTIONAL_SEQUENCE_LSTM", sequence, 3, cellClip=0.5, **tanh),
    *lstm("UNIDIRECTIONAL_SEQUENCE_LSTM", sequence, 2, True, True, timeMajor=True, **tanh),
    *lstm("UNIDIRECTIONAL_SEQUENCE_LSTM", sequence, 3, fusedActivationFunction=RELU6),
    *both_ways("LSTM", [*lstm_weights(), *lstm_weights()] + [state(2, 5)] * 4 + [None] * 9, **tanh),
]

FLOAT_ONLY = [
    *case("CONV_3D", volume, floats(2, 3, 2, 3, 5), floats(5), fusedActivationFunction=1, **depth),
    *case("CONV_3D_TRANSPOSE", ints(2, 7, 15, 6, 5), floats(2, 3, 2, 5, 3), fed(volume), **depth),
    *case("WHERE", x > 1, out=[I64]),
    *case("L2_POOL_2D", x, filterHeight=3, filterWidth=4, **window),
    *case("BATCH_MATMUL", x, floats(6, 3), adjX=True),
    *case("BATCH_MATMUL", x, fed(floats(7, 3, 4)), adjY=True),
    *case("LOCAL_RESPONSE_NORMALIZATION", x, radius=1, bias=2, alpha=0.5, beta=0.7),
    *case("L2_NORMALIZATION", x * (x[..., :1] > 0), fusedActivationFunction=0),
    *case("SOFTMAX", x, beta=2),
    *case("DIV", x, row, fusedActivationFunction=RELU),
    *case("ADD SUB MUL DIV", whole, divisors, out=[I32], fusedActivationFunction=RELU),
    *case("FLOOR_DIV FLOOR_MOD", 3 * x, row),
    *case("FLOOR_DIV FLOOR_MOD BITWISE_XOR", whole, divisors, out=[I32]),
    *case("RIGHT_SHIFT", whole, ints(0, 1, 2, 31), out=[I32]),
    *case("POW", np.abs(x), row),
    *case("ADD_N", x, -2 * x, fed(x * x)),
    *case("REDUCE_PROD", x, ints(1, 1), keepDims=False),
    *case("REDUCE_ALL REDUCE_ANY", x > 0, ints(0), out=[BOOL], keepDims=False),
    *case("CEIL COS FLOOR LOGISTIC LOG_SOFTMAX NEG ROUND SIGN SIN SQUARE TANH ZEROS_LIKE", 3 * x),
    *case("LOGICAL_AND LOGICAL_OR", x > 0, row > 0, out=[BOOL]),
    *case("LOGICAL_NOT", x > 0, out=[BOOL]),
    *case("SELECT", BOOL([1, 0]), fed(x), -x),
    *case("CAST", 3 * x, out=[I32], inDataType=0, outDataType=2),
    *case("FAKE_QUANT", x, min=-0.7, max=1.3, numBits=5),
    *case("CUMSUM", x, I32(1), exclusive=True, reverse=False),
    *case("CUMSUM", x, I32(-1), exclusive=False, reverse=True),
    *case("FILL", ints(2, 3), fed(F32(1.5))),
    *case("EMBEDDING_LOOKUP", ints(3, 0, 3), floats(5, 4)),
    *case("SCATTER_ND", fed(ints((1, 2), (0, 0), (1, 2))), fed(floats(3, 4)), ints(2, 3, 4)),
    *case("SPARSE_TO_DENSE", ints((0, 1), (2, 0)), ints(3, 2), F32(4), F32(-1), validateIndices=1),
    *case("SEGMENT_SUM", x[0], ints(0, 0, 1, 2, 2, 2, 3)),
    *case(" ".join(f"UNSORTED_SEGMENT_{n}" for n in ["MAX", "MIN", "PROD", "SUM"]), *segments),
    *case("ONE_HOT", whole, I32(6), F32(2), F32(-1), axis=1),
    *case("MATRIX_DIAG", x),
    *case("MATRIX_SET_DIAG", x, floats(2, 7, 4)),
    *case("MATRIX_SET_DIAG", floats(2, 5), floats(2)),
    *case("REVERSE_SEQUENCE", fed(x), fed(ints(3, 6)), seqDim=2, batchDim=0),
    *subscripts((1, 0, 1), (-1, 0, 1), (0, 2, 1), (6, 1, -2), beginMask=8, endMask=3),
    *subscripts((1, 2, 1), (-1, 0, 1), shrinkAxisMask=3),
    *subscripts((0, 0, 1), (0, 0, 1), (1, 3, 1), (0, 0, 1), ellipsisMask=2, newAxisMask=9),
    *subscripts((1, 0, 1), (0, 0, 1), (-1, 0, 1), ellipsisMask=2, shrinkAxisMask=5),
    *subscripts((0, 2, 1), (2, 3, 2), (1, 2, 1), (1, 3, 1), offset=True),
    *case("NON_MAX_SUPPRESSION_V4", *suppression, out=[I32, I32]),
    *case("NON_MAX_SUPPRESSION_V5", *suppression, F32(0), out=[I32, F32, I32]),
    *postprocess(4),
    *postprocess(3, deltas=6, max_classes_per_detection=2, max_detections=3),
    *postprocess(4, use_regular_nms=True, detections_per_class=1),
]
