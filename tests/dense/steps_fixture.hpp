// For tests of the exchangeable steps of the OpenCL products: codes, byte dots and float16.
#pragma once

#include <cmath>

#include <weft/operators/matmul.hpp>
#include <weft/operators/quantized.hpp>

#include "tests/dense/posed.hpp"

namespace weft::test {

using Pose = std::shared_ptr<const opencl::Device>;

// A device that lacks the instructions runs their twins.
inline Pose with_steps(const std::string& name, bool has_them = true) {
  return pose_with(name,
                   [&](opencl::DeviceInfo& info) { info.has_byte_dot = info.has_half = has_them; });
}

class StepsTest : public KernelTest {
 protected:
  using enum DataType;

  // A default would split only long reductions, which are slow to simulate.
  void check(const Pose& pose, const std::string& form, const AnyOperator& op,
             const std::vector<Tensor>& inputs, const Offer& offer, double tolerance = kExact) {
    const Posed posed{op, op.signature(inputs).outputs, pose, Precision::F16, schedule};
    if (form.ends_with("splits") && !schedule) choose(form, posed, op.signature(inputs, offer));
    const std::string kernel = select(posed, inputs, offer).kernel;
    EXPECT_NE(kernel.find(form), std::string::npos) << kernel << " is not " << form;
    if (!schedule) {
      EXPECT_EQ(passes_trial(posed, op.signature(inputs, offer)), expects_to_pass);
    }
    expect_matches_reference(posed, inputs, tolerance, offer);
  }

  std::int32_t code(DataType type) { return random.integer(0, 255) - (type == I8 ? 128 : 0); }

  Tensor codes(DataType type, const Shape& shape) {
    return random.bits({type, shape, {static_cast<float>(random.real(0.5, 2)), code(type)}});
  }

  // With scales that spread sums of `depth` products over the codes.
  Tensor weights(DataType type, const Shape& shape, int axis, bool symmetric = true) {
    const double depth = std::max<std::int64_t>(shape.product() / shape[axis], 1);
    std::vector<float> scales;
    std::vector<std::int32_t> zero_points;
    for (std::int64_t i = 0; i < shape[axis]; ++i) {
      scales.push_back(random.real(0.002, 0.008) / std::sqrt(depth));
      zero_points.push_back(!symmetric ? code(type) : type == U8 ? 128 : 0);
    }
    return random.bits({type, shape, {scales, zero_points, axis}});
  }

  Codes result() {
    const DataType type = random.pick({I8, U8});
    const std::int32_t middle = type == U8 ? 128 : 0;
    Codes codes{type, {static_cast<float>(random.real(1, 3)), middle + code(I8) / 4}};
    if (random.coin()) codes.low = middle - 50;
    if (random.coin()) codes.high = middle + 90;
    return codes;
  }

  Lookup lookup() {
    Lookup function{std::vector<std::uint8_t>(256), random.pick({I8, U8})};
    for (std::uint8_t& entry : function.table) entry = code(U8);
    return function;
  }

  Requantization epilogue(bool has_residual) {
    Requantization stages{result()};
    if (has_residual) stages.residual = result();
    if (!random.coin()) stages.activation = lookup();
    return stages;
  }

  // Appends a bias, at times, and the residual.
  void add_operands(const Requantization& stages, std::vector<Tensor>& inputs, const Shape& output,
                    int axis) {
    if (random.integer(0, 3) > 0) inputs.push_back(random.tensor({I32, {output[axis]}}, -9e3, 9e3));
    if (stages.residual) inputs.push_back(codes(random.pick({I8, U8}), output));
  }

  void check_conv(const Pose& pose, const std::string& form, const Conv& conv, const Tensor& x,
                  const Tensor& filters, bool has_residual = true, bool constant = true) {
    const QuantizedConv op{conv, epilogue(has_residual)};
    std::vector<Tensor> inputs{channels_last(x), filters};
    const Shape output = AnyOperator(QuantizedConv{conv}).signature(inputs).outputs[0].shape;
    add_operands(op.epilogue, inputs, output, 1);
    check(pose, form, op, inputs,
          {constant ? std::vector{1} : std::vector<int>{}, &TensorInfo::channels_last});
  }

  // Windows that overhang, groups, ragged tiles, and whole vectors of channels.
  void check_windows(const Pose& pose, const std::string& form, std::int64_t channels = 16) {
    const Conv conv{{2, 1}, {1, 2, 0, 1}, {1, 2}, 2};
    check_conv(pose, form, conv, codes(U8, {1, 2 * channels, 5, 4}),
               weights(random.pick({I8, U8}), {38, channels, 2, 3}, 0));
  }

  void check_matrices(const Pose& pose, const std::string& form, std::int64_t rows,
                      std::int64_t depth) {
    const QuantizedMatMul op{true, epilogue(true)};
    std::vector<Tensor> inputs{codes(U8, {2, rows, depth}), weights(I8, {2, 9, depth}, 1)};
    add_operands(op.epilogue, inputs, {2, rows, 9}, -1);
    check(pose, form, op, inputs, {{1}});
  }

  void check_halves(const Pose& pose) {
    const std::vector inputs{random.tensor({F16, {5, 70}}), random.tensor({F16, {70, 14}})};
    check(pose, "half sums", MatMul{}, inputs, {{1}}, 3e-3);
  }

  bool expects_to_pass = true;
  std::optional<opencl::dense::MmaSchedule> schedule;
};

}  // namespace weft::test
