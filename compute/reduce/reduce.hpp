// What a `Reduce` means, for the reference and the kernels alike.
#pragma once

#include <bitset>

#include <weft/operators/reduce.hpp>

namespace weft::reduce {

constexpr bool gives_index(Reduction kind) {
  return kind == Reduction::ARGMIN || kind == Reduction::ARGMAX;
}

// Whether the result is one of the elements, or the index of one.
constexpr bool picks_one(Reduction kind) {
  return gives_index(kind) || kind == Reduction::MIN || kind == Reduction::MAX;
}

constexpr bool picks_least(Reduction kind) {
  return kind == Reduction::MIN || kind == Reduction::ARGMIN;
}

// Throws on an axis that is out of range or listed twice.
std::bitset<kMaxRank> reduced_axes(const Reduce& reduce, int rank);

// How many elements make one result.
std::int64_t term_count(const Reduce& reduce, const Shape& input);

// From an 8-bit sum of codes (or of their squares), less the zero point, to steps of the output.
float requantization_factor(const Reduce& reduce, const TensorInfo& input,
                            const TensorInfo& output);

}  // namespace weft::reduce
