#pragma once

#include <cstdint>

namespace weft::bench {

struct CeilingKernels {
  // Independent multiply-adds in registers; returns how many operations it did.
  double (*multiply_add)(std::int64_t rounds);
  // Reads whole blocks of 256 bytes.
  void (*read)(const void* from, std::int64_t bytes);
};

// The same for the dot step of 8-bit codes.
struct CodeCeiling {
  double (*multiply_add)(std::int64_t rounds);
};

}  // namespace weft::bench
