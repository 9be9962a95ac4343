#pragma once

#include <numeric>

#include "tests/support/kernel_test.hpp"
#include "tests/support/reals.hpp"

namespace weft::test {

// 0, 1, 2 and so on, in row-major order.
inline Tensor counting(const TensorInfo& info) {
  Reals values(info.count());
  std::iota(values.begin(), values.end(), 0);
  return tensor_of(info, values);
}

inline Tensor counting(const Shape& shape) { return counting({DataType::F32, shape}); }

// The output that `op` would give.
template <class Op>
TensorInfo output_of(const Op& op, const std::vector<Operand>& inputs) {
  return infer(op, inputs)[0];
}

template <class Op>
testing::AssertionResult refuses(const Op& op, const TensorInfo& input,
                                 std::initializer_list<std::string> phrases) {
  return fails_with([&] { output_of(op, {input}); }, phrases);
}

// One type of each size: the kernels know no more of a type.
inline constexpr DataType kTypes[] = {DataType::U8, DataType::F16, DataType::F32, DataType::I64};

class CopyFamilyTest : public KernelTest {
 protected:
  DataType any_type() { return kTypes[random.integer(0, 3)]; }

  Reals reals(const AnyOperator& op, const std::vector<Tensor>& inputs) {
    return to_reals(run(op, inputs)[0]);
  }

  void check_with_any_strides(const AnyOperator& op, const std::vector<TensorInfo>& infos) {
    std::vector<Tensor> inputs;
    inputs.reserve(infos.size());
    for (const TensorInfo& info : infos) inputs.push_back(random.bits(random.layout(info)));
    const auto any_layout = [&](const TensorInfo& info) { return random.layout(info); };
    expect_matches_reference(op, inputs, kExact, {.output_layout = any_layout});
  }

  void check_in_both_layouts(const AnyOperator& op, const TensorInfo& info) {
    expect_matches_reference(op, {random.bits(info)}, kExact);
    expect_matches_reference(op, {random.bits(info.channels_last())}, kExact,
                             {.output_layout = &TensorInfo::channels_last});
  }
};

}  // namespace weft::test
