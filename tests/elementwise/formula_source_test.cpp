#include "kernels_cl/elementwise/formula_source.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include <weft/opencl_kernel.hpp>

#include "compute/elementwise/evaluate.hpp"
#include "compute/elementwise/formulas.hpp"
#include "compute/message.hpp"
#include "tests/support/targets.hpp"

namespace weft::test {
namespace {

// The value of every chain at each pair of `numbers`, from one program: [chain, x, y].
std::vector<float> tabulate(const std::vector<Elementwise>& chains,
                            const std::vector<float>& numbers) {
  std::string functions;
  std::string calls;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    functions += opencl::formula_source(chains[i], message("f{}", i), "float");
    calls += message("out[{} * n * n + i] = f{}(in[i / n], in[i % n]);", i, i);
  }
  constexpr std::string_view kTabulate = R"(
      __kernel void tabulate(TENSOR(const float, in), TENSOR(float, out), int n) {
        const int i = get_global_id(0);
        CALLS
      })";
  const auto device = opencl_device();
  const auto queue = device->make_queue();
  const int count = static_cast<int>(numbers.size());
  std::vector<float> table(chains.size() * count * count);
  const opencl::Memory in = device->allocate(count * sizeof(float), numbers.data());
  const opencl::Memory out = device->allocate(table.size() * sizeof(float));
  opencl::Kernel(*device, opencl::Program{functions, kTabulate}.define("CALLS", calls), "tabulate")
      .launch({.inputs = {}, .outputs = {}, .queue = queue.get()},
              opencl::Grid::linear(count * count, 1), in.buffer(), out.buffer(), count);
  queue->read(out.buffer(), table.data(), out.bytes());
  queue->finish();
  return table;
}

TEST(FormulaSource, EveryFunctionMatchesTheReference) {
  std::vector<Elementwise> chains{{2, {{ElementOp::LEAKY_RELU, 0, 0, 1e-7F}}}};
  for (int op = 0; op < kElementOpCount; ++op) {
    chains.push_back({2, {{static_cast<ElementOp>(op), 0, 1, 0.1F, 0.7F}}});
  }
  const std::vector<float> numbers{-INFINITY, -200, -10, -1.5F,    -1e-3F, 0,
                                   0.4F,      2.5F, 200, INFINITY, NAN};
  const std::vector<float> table = tabulate(chains, numbers);
  auto found = table.begin();
  for (const Elementwise& chain : chains) {
    for (std::size_t i = 0; i < numbers.size() * numbers.size(); ++i, ++found) {
      std::vector<double> values{numbers[i / numbers.size()], numbers[i % numbers.size()]};
      const auto expected = static_cast<float>(evaluate(chain, values));
      EXPECT_TRUE(*found == expected || (std::isnan(*found) && std::isnan(expected)) ||
                  std::abs(*found - expected) < 4e-6 * std::abs(expected) + 1e-20)
          << describe(chain).type << '(' << values[0] << ", " << values[1] << ") is " << *found;
    }
  }
}

}  // namespace
}  // namespace weft::test
