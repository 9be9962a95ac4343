#pragma once

#include <weft/operators/crop_resize.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/roi.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {

class SamplingTest : public KernelTest {
 protected:
  // Every target does the same float32 operations, so only the sign of a zero may differ.
  static constexpr double kTolerance = 1e-7;

  static Tensor table(std::int64_t columns, const std::vector<double>& values) {
    return tensor_of({DataType::F32, {std::ssize(values) / columns, columns}}, values);
  }

  static Tensor integers(const std::vector<std::int32_t>& values) {
    return {{std::ssize(values)}, values};
  }

  // Row-major, channels last, or anything.
  TensorInfo some_layout(const TensorInfo& info) {
    const std::int64_t kind = random.integer(0, 2);
    return kind == 0 ? info.row_major() : kind == 1 ? info.channels_last() : random.layout(info);
  }

  Offer some_output_layout() {
    return {.output_layout = [this](const TensorInfo& info) { return some_layout(info); }};
  }

  Tensor shuffled(const Tensor& tensor) { return laid_out(tensor, random.layout(tensor.info)); }

  void expect_values(const AnyOperator& op, const std::vector<Tensor>& inputs,
                     const std::vector<double>& expected, double margin = 1e-4) const {
    const std::vector<double> found = to_reals(run(op, inputs)[0]);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_NEAR(found[i], expected[i], margin) << "element " << i;
    }
  }

  // Any way to sample and normalise `channels` channels.
  CropResize some_crop(std::int64_t channels) {
    using enum CropSampling;
    CropResize crop{.size = {random.pick({1, 2, 7, 23}), random.pick({1, 3, 14, 37, 71})},
                    .interpolation = random.integer(0, 3) == 0 ? Interpolation::NEAREST
                                                               : Interpolation::BILINEAR,
                    .sampling = random.pick({TENSORFLOW, COMPUTE_LIBRARY, HALF_PIXEL}),
                    .letterbox = random.integer(0, 2) == 0,
                    .outside = static_cast<float>(random.real(-9, 99))};
    for (std::int64_t c = random.pick<std::int64_t>({0, 1, channels}); c > 0; --c) {
      crop.mean.push_back(random.real(0, 50));
      crop.deviation.push_back(random.real(0.5, 3));
    }
    return crop;
  }

  // Appends boxes that are mostly inside `images` images, at times flipped or off them.
  void add_some_boxes(std::vector<Tensor>& inputs, std::int64_t images,
                      DataType type = DataType::F32) {
    const std::int64_t boxes = random.integer(1, 3);
    const double margin = random.coin() ? 0 : 0.4;
    inputs.push_back(random.tensor(random.layout({type, {boxes, 4}}), -margin, 1 + margin));
    inputs.push_back(
        random.tensor(random.layout({DataType::I32, {boxes}}), 0, images - 1 + 2 * margin));
    if (random.coin()) inputs.push_back(random.tensor({DataType::I32, {}}, boxes - 1, boxes + 1));
  }
};

}  // namespace weft::test
