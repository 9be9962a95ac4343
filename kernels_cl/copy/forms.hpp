// The copy kernels. Each form is a program of its own.
#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl {

struct CopyForm {
  enum class Kind : std::uint8_t { UNITS, INTERLEAVE, DEINTERLEAVE, TRANSPOSE };

  // What an interleaving kernel moves to or from each plane.
  static constexpr std::int64_t kWord = 4;

  Kind kind;
  std::int64_t unit;
  std::int64_t ways = 1;  // The number of planes.
  bool masked = false;
  bool folded = false;

  // The items that one work-item moves.
  std::int64_t depth() const;
  // The side of a transposed square.
  std::int64_t side() const;

  std::string name() const;
  Program program() const;
  bool operator==(const CopyForm&) const = default;
};

}  // namespace weft::opencl
