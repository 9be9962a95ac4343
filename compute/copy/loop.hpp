#pragma once

#include <cstdint>

namespace weft {

// One loop of a strided copy, with the bytes that a step advances on each side.
struct Loop {
  std::int64_t extent = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;
};

// `&Loop::from` or `&Loop::to`.
using Side = std::int64_t Loop::*;

}  // namespace weft
