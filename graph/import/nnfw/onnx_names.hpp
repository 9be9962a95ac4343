#pragma once

#include <array>
#include <string_view>

namespace weft::nnfw {

struct Counterpart {
  std::string_view tflite;
  std::string_view onnx;
};

// What ONNX calls TFLite's operators. A name on either side may have several on the other.
// clang-format off
inline constexpr auto kCounterparts = std::to_array<Counterpart>({
    {"ABS", "Abs"}, {"ADD", "Add"}, {"ADD_N", "Sum"}, {"ARG_MAX", "ArgMax"}, {"ARG_MIN", "ArgMin"},
    {"AVERAGE_POOL_2D", "AveragePool"}, {"AVERAGE_POOL_2D", "GlobalAveragePool"},
    {"BATCH_MATMUL", "MatMul"}, {"BATCH_MATMUL", "MatMulInteger"},
    {"BATCH_MATMUL", "QLinearMatMul"}, {"BIDIRECTIONAL_SEQUENCE_LSTM", "LSTM"},
    {"BIDIRECTIONAL_SEQUENCE_RNN", "RNN"}, {"BITWISE_XOR", "BitwiseXor"},
    {"BROADCAST_TO", "Expand"}, {"CAST", "Cast"}, {"CEIL", "Ceil"}, {"CONCATENATION", "Concat"},
    {"CONV_2D", "Conv"}, {"CONV_2D", "ConvInteger"}, {"CONV_2D", "QLinearConv"},
    {"CONV_3D", "Conv"}, {"CONV_3D", "ConvInteger"}, {"CONV_3D", "QLinearConv"},
    {"CONV_3D_TRANSPOSE", "ConvTranspose"}, {"COS", "Cos"}, {"CUMSUM", "CumSum"},
    {"DEPTHWISE_CONV_2D", "Conv"}, {"DEPTHWISE_CONV_2D", "ConvInteger"},
    {"DEPTHWISE_CONV_2D", "QLinearConv"}, {"DEPTH_TO_SPACE", "DepthToSpace"},
    {"DEQUANTIZE", "DequantizeLinear"}, {"DIV", "Div"}, {"ELU", "Elu"},
    {"EMBEDDING_LOOKUP", "Gather"}, {"EQUAL", "Equal"}, {"EXP", "Exp"},
    {"EXPAND_DIMS", "Unsqueeze"}, {"FILL", "ConstantOfShape"}, {"FLOOR", "Floor"},
    {"FLOOR_MOD", "Mod"}, {"FULLY_CONNECTED", "Gemm"}, {"GATHER", "Gather"},
    {"GATHER_ND", "GatherND"}, {"GELU", "Gelu"}, {"GREATER", "Greater"},
    {"GREATER_EQUAL", "GreaterOrEqual"}, {"HARD_SWISH", "HardSwish"}, {"IF", "If"},
    {"L2_NORMALIZATION", "LpNormalization"}, {"L2_POOL_2D", "LpPool"}, {"LEAKY_RELU", "LeakyRelu"},
    {"LESS", "Less"}, {"LESS_EQUAL", "LessOrEqual"}, {"LOCAL_RESPONSE_NORMALIZATION", "LRN"},
    {"LOG", "Log"}, {"LOGICAL_AND", "And"}, {"LOGICAL_NOT", "Not"}, {"LOGICAL_OR", "Or"},
    {"LOGISTIC", "Sigmoid"}, {"LOG_SOFTMAX", "LogSoftmax"}, {"LSTM", "LSTM"}, {"MAXIMUM", "Max"},
    {"MAX_POOL_2D", "MaxPool"}, {"MAX_POOL_2D", "GlobalMaxPool"}, {"MEAN", "ReduceMean"},
    {"MINIMUM", "Min"}, {"MIRROR_PAD", "Pad"}, {"MUL", "Mul"}, {"NEG", "Neg"},
    {"NON_MAX_SUPPRESSION_V4", "NonMaxSuppression"},
    {"NON_MAX_SUPPRESSION_V5", "NonMaxSuppression"}, {"ONE_HOT", "OneHot"}, {"PAD", "Pad"},
    {"PADV2", "Pad"}, {"POW", "Pow"}, {"PRELU", "PRelu"}, {"QUANTIZE", "QuantizeLinear"},
    {"RANGE", "Range"}, {"REDUCE_MAX", "ReduceMax"}, {"REDUCE_MIN", "ReduceMin"},
    {"REDUCE_PROD", "ReduceProd"}, {"RELU", "Relu"}, {"RELU6", "Clip"}, {"RELU_0_TO_1", "Clip"},
    {"RELU_N1_TO_1", "Clip"}, {"RESHAPE", "Reshape"}, {"RESIZE_BILINEAR", "Resize"},
    {"RESIZE_BILINEAR", "Upsample"}, {"RESIZE_NEAREST_NEIGHBOR", "Resize"},
    {"RESIZE_NEAREST_NEIGHBOR", "Upsample"}, {"RFFT2D", "DFT"}, {"RIGHT_SHIFT", "BitShift"},
    {"RNN", "RNN"}, {"ROUND", "Round"}, {"SCATTER_ND", "ScatterND"}, {"SELECT", "Where"},
    {"SELECT_V2", "Where"}, {"SHAPE", "Shape"}, {"SIGN", "Sign"}, {"SIN", "Sin"},
    {"SLICE", "Slice"}, {"SOFTMAX", "Softmax"}, {"SPACE_TO_DEPTH", "SpaceToDepth"},
    {"SPLIT", "Split"}, {"SPLIT_V", "Split"}, {"SQRT", "Sqrt"}, {"SQUEEZE", "Squeeze"},
    {"STRIDED_SLICE", "Slice"}, {"SUB", "Sub"}, {"SUM", "ReduceSum"}, {"TANH", "Tanh"},
    {"TILE", "Tile"}, {"TOPK_V2", "TopK"}, {"TRANSPOSE", "Transpose"},
    {"TRANSPOSE_CONV", "ConvTranspose"}, {"UNIDIRECTIONAL_SEQUENCE_LSTM", "LSTM"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", "RNN"}, {"WHERE", "NonZero"},
});
// clang-format on

}  // namespace weft::nnfw
