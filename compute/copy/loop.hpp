#pragma once

#include <cstdint>

namespace weft {

// One loop of a strided copy, with the bytes that a step advances on each side.
struct Loop {
  std::int64_t extent = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;

  // A loop of `count` steps, each of which is `steps` of these.
  [[gnu::always_inline]] constexpr Loop by(std::int64_t steps, std::int64_t count) const {
    return {count, from * steps, to * steps};
  }
  bool operator==(const Loop&) const = default;
};

// `&Loop::from` or `&Loop::to`.
using Side = std::int64_t Loop::*;

}  // namespace weft
