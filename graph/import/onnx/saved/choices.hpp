// The enumerators that saved files hold, by name, so that their numbers are free to change.
#pragma once

#include <algorithm>

#include <weft/weft.hpp>

#include "compute/message.hpp"

namespace weft::onnx {

// The word at `index` of a list such as "a, b, c".
inline std::string word_at(std::string_view list, std::size_t index) {
  for (; index > 0; --index) list.remove_prefix(list.find(' ') + 1);
  return std::string(list.substr(0, list.find(',')));
}

template <class Enum>
struct Choices {
  const char* names;
  std::vector<Enum> values;
};

#define WEFT_CHOICES(Enum, ...)           \
  inline Choices<Enum> choices_of(Enum) { \
    using enum Enum;                      \
    return {#__VA_ARGS__, {__VA_ARGS__}}; \
  }

// clang-format off
WEFT_CHOICES(AspectPolicy, STRETCH, FIT, COVER)
WEFT_CHOICES(BlockOrder, DCR, CRD)
WEFT_CHOICES(BoxConvention, TORCHVISION, DETECTRON, COMPUTE_LIBRARY)
WEFT_CHOICES(BoxFormat, CORNERS, CENTER_SIZE)
WEFT_CHOICES(ConvolutionMethod, AUTOMATIC, GEMM, DIRECT, WINOGRAD)
WEFT_CHOICES(CropSampling, TENSORFLOW, COMPUTE_LIBRARY, HALF_PIXEL)
WEFT_CHOICES(DataType, F32, F16, BF16, F64, I8, U8, I16, U16, I32, U32, I64, U64, BOOL)
WEFT_CHOICES(ElementOp, CONSTANT, ABS, NEG, SQRT, EXP, LOG, ERF, RELU, CLAMP, LEAKY_RELU, ELU,
             SIGMOID, TANH, SILU, GELU, HARD_SIGMOID, HARD_SWISH, SOFTPLUS, FLOOR, CEIL, ROUND, SIGN,
             SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, ASINH, ACOSH, ATANH, ADD, SUB, MUL, DIV,
             MINIMUM, MAXIMUM, POW, FMOD, PRELU)
WEFT_CHOICES(GridPadding, ZEROS, BORDER, REFLECTION)
WEFT_CHOICES(Interpolation, BILINEAR, NEAREST, BICUBIC)
WEFT_CHOICES(NearestRounding, HALF_DOWN, HALF_UP, DOWN, UP)
WEFT_CHOICES(Norm, STANDARD, RMS, L2)
WEFT_CHOICES(PadMode, CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP)
WEFT_CHOICES(PixelFormat, RGB, BGR, RGBA, BGRA, NV12, NV21, I420, YUYV)
WEFT_CHOICES(PoolKind, MAX, AVERAGE, L2)
WEFT_CHOICES(Precision, F32, F16, BF16)
WEFT_CHOICES(Reduction, SUM, MEAN, PRODUCT, SUM_SQUARES, MIN, MAX, ARGMIN, ARGMAX)
WEFT_CHOICES(ResizeSampling, HALF_PIXEL, HALF_PIXEL_SYMMETRIC, PYTORCH_HALF_PIXEL, ALIGN_CORNERS,
             ASYMMETRIC, CELL_CENTERS, REGION)
WEFT_CHOICES(TargetHint, DONT_CARE, CPU, OPENCL, REFERENCE)
WEFT_CHOICES(TypedOp, CAST, QUANTIZE, DEQUANTIZE, WHERE, EQUAL, LESS, LESS_EQUAL, ADD, SUB, MUL, DIV,
             FMOD, MOD, POW, MINIMUM, MAXIMUM, SHIFT_LEFT, SHIFT_RIGHT, AND, OR, XOR)
WEFT_CHOICES(Update, REPLACE, ADD, MULTIPLY, MIN, MAX)
WEFT_CHOICES(YuvMatrix, BT601, BT709, BT2020)
WEFT_CHOICES(YuvRange, LIMITED, FULL)
// clang-format on

#undef WEFT_CHOICES

template <class Enum>
std::string stored_name(Enum value) {
  const auto [names, values] = choices_of(value);
  const auto found = std::ranges::find(values, value);
  require(found != values.end(), "enumerator {} is none of {}", static_cast<int>(value), names);
  return word_at(names, found - values.begin());
}

// `role` names it in errors.
template <class Enum>
Enum choice_named(const std::string& name, std::string_view role) {
  const auto [names, values] = choices_of(Enum{});
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (word_at(names, i) == name) return values[i];
  }
  fail("{} is \"{}\"; expected one of {}", role, name, names);
}

}  // namespace weft::onnx
