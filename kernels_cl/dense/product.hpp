// Convolution and matrix product as one problem. Kernels receive these structs as their bytes, and
// product.cl mirrors them. Strides count elements; the columns of bias, residual and y are
// adjacent.
#pragma once

#include <array>
#include <cstdint>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>

#include "kernels_cl/divisor.hpp"

namespace weft::opencl::dense {

// The largest count, offset or position. It leaves room to round up to a tile within 31 bits.
inline constexpr std::int64_t kMaxIndex = (std::int64_t{1} << 31) - (1 << 16);

// Whether offsets up to that reach all of the tensor.
bool is_reachable(const TensorInfo& tensor);

// An axis of the output, with its stride in each tensor. That of the weights counts matrices.
struct Axis {
  Divisor extent;
  std::int32_t x = 0;
  std::int32_t weights = 0;
  std::int32_t bias = 0;
  std::int32_t residual = 0;
  std::int32_t y = 0;
};

// How the window moves with a row axis. By default it stays on its only position.
struct WindowAxis {
  Divisor taps;
  std::uint32_t input = 1;
  std::uint32_t stride = 0;
  std::uint32_t dilation = 0;
  std::uint32_t before = 0;
  std::int32_t x = 0;
};

// A stack of products of [rows, depth] and [depth, columns]. All axes are listed innermost first.
struct Product {
  std::array<Axis, 6> matrix_axes;
  std::array<Axis, 4> row_axes;
  std::array<WindowAxis, 3> window;
  Divisor channels;           // The steps of the reduction per tap.
  Divisor filters_per_group;  // For the sliding form, whose columns span all groups.
  std::uint32_t matrix_rank = 0;
  std::uint32_t matrices = 1;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t depth = 0;
  std::int32_t channel_stride = 0;
  std::uint32_t pixel_alignment = 0;  // The bitwise OR of x's row and window strides.
  std::uint32_t has_bias = 0;
  std::uint32_t has_residual = 0;
  float low = 0;  // The clamp that follows the activation.
  float high = 0;

  // Of a convolution.
  std::uint32_t images() const { return row_axes.back().extent.value; }
};

// How the forms without matrix units multiply; each has a *_step.cl.
enum class Step : std::uint8_t {
  PLAIN,
  HALVES,
  BYTE_DOT,  // The channels and the depth of its `Product` count fours.
};

struct Coding;

struct Problem {
  Product product;
  DataType type = DataType::F32;       // Of x.
  DataType bias_type = DataType::F32;  // Also without a bias, to share programs with most layers.
  DataType result_type = DataType::F32;
  std::shared_ptr<const Coding> coding;  // Null for floats.
  Step step = Step::PLAIN;
  TensorInfo weights;    // Input 1 with its axes as [matrices..., steps..., columns].
  int step_axes = 1;     // How many of these axes the reduction runs over.
  bool sliding = false;  // Whether a column reads only its own group's channels.
  bool constant_weights = false;
  bool may_split_operands = true;
  bool may_use_halves = false;
  bool interleaves = false;  // Whether y takes the columns of the residual and its own in turn.
  int pool = 1;              // Or 2, if y takes the largest of each 2x2 pixels.
  Elementwise activation;    // The identity if the clamp is all there is.

  std::int64_t weight_matrices() const {
    return weights.shape.slice(0, weights.rank() - 1 - step_axes).product();
  }
};

// The signature's tensors must lie within `kMaxIndex`.
Problem problem_of(const Conv& conv, const Signature& signature);
Problem problem_of(const MatMul& matmul, const Signature& signature);

}  // namespace weft::opencl::dense
