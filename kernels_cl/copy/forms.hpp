// The copy kernels. Each form is a program of its own.
#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl {

struct CopyForm {
  enum class Kind : std::uint8_t { UNITS, GATHER, INTERLEAVE, DEINTERLEAVE, TRANSPOSE };

  // What an interleaving kernel moves to or from each plane.
  static constexpr std::int64_t kWord = 4;

  Kind kind;
  std::int64_t unit;
  std::int64_t ways = 1;  // The number of planes.
  bool masked = false;
  bool folded = false;
  std::int64_t lanes = 1;  // The units in a word of a gather or a transpose.
  std::int64_t width = 0;  // Of a transposed tile, in words; likewise the next.
  std::int64_t height = 0;

  std::int64_t word() const { return lanes * unit; }
  // The items or words that one work-item moves.
  std::int64_t depth() const;
  // The work-items that a group should have.
  std::int64_t group() const;

  std::string name() const;
  Program program() const;
  bool operator==(const CopyForm&) const = default;
};

}  // namespace weft::opencl
