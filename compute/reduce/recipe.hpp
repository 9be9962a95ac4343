// A reduction as the kernels of both targets compute it.
//
// Each element becomes a term, terms combine in any order into a total, and a total is finished
// into a result. Kernels see integers as unsigned bits: `flip` makes signed ones ordered, and turns
// the least into the greatest, so one kernel serves both signs and both directions.
#pragma once

#include <cstdint>
#include <string>

#include <weft/data_type.hpp>

namespace weft {
struct Reduce;
struct Signature;
}  // namespace weft

namespace weft::reduce {

enum class Algebra : std::uint8_t {
  SUM,
  SQUARES,
  PRODUCT,
  EXTREME,   // The greatest term.
  POSITION,  // The greatest of: the term's order in the high bits, the inverted index in the low.
};

// How far past the last index a kernel may count without disturbing a POSITION total.
inline constexpr std::int64_t kIndexSlack = 64;

// The most terms that an integer total holds.
inline constexpr std::int64_t kMostTerms = (std::int64_t{1} << 31) - 1;

// The numbers that a kernel is given at run time; reduce_algebra.cl has the same struct.
struct Coefficients {
  std::int64_t bias = 0;         // What `flip` and the zero point add to an integer sum.
  std::int64_t divisor = 1;      // The number of terms, for a mean that is not requantised.
  std::uint32_t flip = 0;        // XORed into each element.
  std::int32_t input_zero = 0;   // The zero point of an 8-bit input, flipped.
  std::int32_t output_zero = 0;  // The same for the result.
  float factor = 1;              // From an 8-bit total to steps of the output.
};

struct Recipe : Coefficients {
  Algebra algebra = Algebra::SUM;
  DataType input = DataType::F32;
  DataType output = DataType::F32;
  std::int64_t terms = 0;  // Of each result.
  bool wide = false;       // Whether a total needs 64 bits.

  bool multiplies_logs() const { return algebra == Algebra::PRODUCT && size_of(input) == 1; }
};

// Why the kernels cannot compute it; empty if they can.
std::string refusal_of(const Reduce& reduce, const Signature& signature);

Recipe make_recipe(const Reduce& reduce, const Signature& signature);

}  // namespace weft::reduce
