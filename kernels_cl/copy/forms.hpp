// The copy kernels. Each form is a program of its own.
#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl {

// The OpenCL type that holds so many bytes, a power of two up to 16.
const char* bits_type(std::int64_t bytes);

struct CopyForm {
  enum class Kind : std::uint8_t { UNITS, INTERLEAVE, DEINTERLEAVE, TRANSPOSE };

  // What an interleaving kernel moves to or from each plane.
  static constexpr std::int64_t kWord = 4;

  Kind kind;
  std::int64_t unit;
  std::int64_t ways = 1;   // The number of planes.
  std::int64_t lanes = 1;  // The units in a word of a transpose.
  std::int64_t width = 0;  // Of a transposed tile, in words; likewise the next.
  std::int64_t height = 0;

  std::int64_t word() const { return lanes * unit; }
  // The items that one work-item moves.
  std::int64_t depth() const;

  std::string name() const;
  Program program() const;
  bool operator==(const CopyForm&) const = default;
};

}  // namespace weft::opencl
