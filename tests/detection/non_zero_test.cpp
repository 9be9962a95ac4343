#include <weft/operators/non_zero.hpp>

#include "tests/support/kernel_test.hpp"
#include "tests/support/reals.hpp"

namespace weft::test {
namespace {

class NonZeroTest : public KernelTest {};
WEFT_ON_EVERY_TARGET(NonZeroTest);

TEST_P(NonZeroTest, ListsIndicesInRowMajorOrder) {
  const auto found = run(NonZero{}, {tensor_of({DataType::BOOL, {2, 2}}, {0, 1, 1, 0})});
  EXPECT_EQ(to_reals(found[0]), (Reals{0, 1, 1, 0, -1, -1, -1, -1}));
  EXPECT_EQ(to_reals(found[1]), Reals{2});
}

TEST_P(NonZeroTest, MatchesTheReferenceOnAnyRankAndDensity) {
  for (int trial = 0; trial < 60; ++trial) {
    const int rank = trial % 5;
    const Shape shape = random.shape(rank, trial % 7 == 0 ? 0 : 1, rank == 1 ? 3000 : 11);
    const double density = random.pick({0.0, 0.02, 0.5, 1.0});
    Reals flags(shape.product());
    for (double& flag : flags) flag = random.real(0, 1) < density ? 1 : 0;
    expect_matches_reference(NonZero{}, {tensor_of(random.layout({DataType::BOOL, shape}), flags)},
                             kExact);
  }
}

}  // namespace
}  // namespace weft::test
