// A family's benchmark program is a list of cases; the harness does the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/fixtures/any_operator.hpp"
#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"

namespace weft::bench {

using test::AnyOperator;
using test::Offer;
using test::Random;

// What limits a case. The ceiling is measured next to it, at the same size.
enum class Bound {
  ARITHMETIC,  // The operator's operations, against the FMA peak.
  COPY,        // Bytes read plus bytes written, against a copy of as many.
  READ,        // The inputs' bytes, against a plain read.
  WRITE,       // `Case::bytes`, against a plain write.
  CODES,       // The operator's operations, against the peak of the CPU's exact 8-bit dot step.
};

inline bool counts_operations(Bound bound) {
  return bound == Bound::ARITHMETIC || bound == Bound::CODES;
}

struct Case {
  std::string name;
  AnyOperator op;
  std::function<std::vector<Tensor>(Random&)> inputs;  // Called only if the case runs.
  Bound bound;
  Offer offer = {};
  double tolerance = 1e-4;  // Against the reference, checked before timing.
  double bytes = 0;         // The bytes that must move, if not all of the tensors'.
};

// Each benchmark program defines this.
std::vector<Case> cases();

}  // namespace weft::bench
