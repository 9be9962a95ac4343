// The fixture for kernels: derive a suite from it and list that with WEFT_ON_EVERY_TARGET.
#pragma once

#include <gtest/gtest.h>

#include "tests/fixtures/any_operator.hpp"
#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/targets.hpp"

namespace weft::test {

// As a tolerance: every bit must agree.
inline constexpr double kExact = 0;

// Inputs are offered with their own strides, and copied if the kernel asks for others. Outputs and
// scratch start poisoned. CPU buffers touch a guard page, OpenCL buffers have poisoned margins, and
// the gaps of a strided output must stay as they were. A refusal fails the test.
class KernelTest : public testing::TestWithParam<std::string> {
 protected:
  bool on_opencl() const { return GetParam().starts_with("opencl"); }

  Selection select(const AnyOperator& op, const std::vector<Tensor>& inputs,
                   const Offer& offer = {}) const;

  std::vector<Tensor> run(const AnyOperator& op, const std::vector<Tensor>& inputs,
                          const Offer& offer = {}) const;

  // Runs one function twice: on one thread, and on three with buffers that lie the other way (the
  // guard page in front; on OpenCL, aligned to an element only). `tolerance` bounds the
  // `relative_error` of float outputs; integer outputs must always be exact.
  void expect_matches_reference(const AnyOperator& op, const std::vector<Tensor>& inputs,
                                double tolerance, const Offer& offer = {}) const;

  Random random;
};

}  // namespace weft::test

// `names` is one of GoogleTest's generators.
#define WEFT_ON_TARGETS(Suite, names) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, names, [](const auto& target) { return target.param; })

#define WEFT_ON_EVERY_TARGET(Suite) \
  WEFT_ON_TARGETS(Suite, testing::ValuesIn(::weft::test::target_names()))
