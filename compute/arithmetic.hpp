// Integer helpers for sizes and indices. Always inlined, so kernel files may use them.
#pragma once

#include <cstdint>

namespace weft {

// For a non-negative `value` and a positive `step`.
[[gnu::always_inline]] constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step;
}

[[gnu::always_inline]] constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return ceil_div(value, step) * step;
}

// The indices from `begin` up to, but not including, `end`.
struct Range {
  std::int64_t begin;
  std::int64_t end;

  [[gnu::always_inline]] constexpr std::int64_t size() const { return end - begin; }
};

// Piece `index` of `count` indices cut into `pieces` of nearly equal size.
[[gnu::always_inline]] constexpr Range piece_of(std::int64_t count, std::int64_t pieces,
                                                std::int64_t index) {
  return {count * index / pieces, count * (index + 1) / pieces};
}

}  // namespace weft
