#pragma once

#include <weft/operators/normalize.hpp>

namespace weft {

// A dense tensor as [outer, length, groups, width] in memory order. A slice spans `length` and
// `width`. The element at offset i takes parameter i / repeat % period. Unless `inner()` is 1, the
// parameters change only within a run of that many elements, or only from one run to the next.
struct NormLayout {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t groups = 1;
  std::int64_t width = 1;
  std::int64_t repeat = 1;
  std::int64_t period = 1;

  std::int64_t inner() const { return groups * width; }
  std::int64_t count() const { return outer * length * inner(); }
};

// Asks for x and the output dense, in the order of x if that has such a form and else row-major,
// and for the parameters in the same order.
NormLayout settle_layouts(const Normalize& op, Signature& signature);

// Every norm is (x - centre) / max(sqrt(weight sum((x - centre)^2) + epsilon), least).
struct NormFormula {
  bool centred;  // The centre is the mean, or else zero.
  float weight;
  float epsilon;
  float least;
};

NormFormula formula_of(const Normalize& op, const NormLayout& layout);

}  // namespace weft
