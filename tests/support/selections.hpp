// What `KernelTest` does with a selection, for tests that make their own.
#pragma once

#include "tests/fixtures/any_operator.hpp"

namespace weft::test {

std::vector<Tensor> run_selection(const Selection& selection, const std::vector<Tensor>& inputs,
                                  const std::string& target);

void expect_selection_matches(const AnyOperator& op, const Selection& selection,
                              const std::vector<Tensor>& inputs, double tolerance,
                              const std::string& target);

}  // namespace weft::test
