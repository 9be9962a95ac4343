#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/scatter.hpp>

#include "benchmarks/support/case.hpp"

namespace weft::bench {
namespace {

Tensor indices_below(std::int64_t extent, const Shape& shape, Random& random) {
  return random.tensor({DataType::I64, shape}, 0, static_cast<double>(extent - 1));
}

Case embedding(std::string name, std::int64_t tokens, std::int64_t width) {
  constexpr std::int64_t kRows = 8191;
  return {.name = std::move(name),
          .op = Gather{},
          .inputs =
              [=](Random& random) {
                return std::vector{random.floats({kRows, width}),
                                   indices_below(kRows, {tokens}, random)};
              },
          .bound = Bound::COPY,
          .bytes = static_cast<double>(2 * tokens * width * sizeof(float))};
}

// The first `count` of: a matrix, an index for each of its elements, and an update for each.
auto matrices(int count) {
  return [count](Random& random) {
    const Shape shape{257, 1001};
    std::vector inputs{random.floats(shape), indices_below(shape[1], shape, random),
                       random.floats(shape)};
    inputs.resize(count);
    return inputs;
  };
}

}  // namespace

std::vector<Case> cases() {
  return {
      embedding("gather/128_rows_of_384", 128, 384),
      embedding("gather/4096_rows_of_17", 4096, 17),
      {"gather_elements", GatherElements{1}, matrices(2), Bound::COPY},
      {"scatter_elements/add", ScatterElements{1, Update::ADD}, matrices(3), Bound::COPY},
      {"cumulative_sum/columns", CumulativeSum{0}, matrices(1), Bound::COPY},
      {"cumulative_sum/rows", CumulativeSum{1}, matrices(1), Bound::COPY},
      {"tile", Repeat{{2, 3}}, matrices(1), Bound::COPY},
  };
}

}  // namespace weft::bench
